package handwritten

import (
	"context"
	"regexp"
	"slices"
	"sync"

	"github.com/garboard/garboard/compiler/internal/handwritten/config"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
)

// argoCDs collects the versions of Argo CD that the input installs. It is safe for concurrent use.
type argoCDs struct {
	mutex sync.Mutex
	// rendered come from objects. named come from the addresses of bases, which an overlay may give another image.
	rendered, named []argo.Version
	// charts are folders with a chart of Argo CD, which nothing else may have rendered.
	charts []string
}

func (a *argoCDs) add(resources []model.Resource) {
	for _, resource := range resources {
		a.addObject(resource.Object)
	}
}

func (a *argoCDs) addObject(object *model.Object) {
	if version := argo.InstalledVersion(object); version.IsKnown() {
		a.mutex.Lock()
		defer a.mutex.Unlock()
		a.rendered = append(a.rendered, version)
	}
}

var releaseAddress = regexp.MustCompile(`\bargoproj/argo-cd\b.*?(?:/|\bref=|\bversion=)(v\d+\.\d+\.\d+)`)

// namedRelease returns the version in the address of Argo CD's own manifests. It is unknown for any other text.
func namedRelease(address string) argo.Version {
	if match := releaseAddress.FindStringSubmatch(address); match != nil {
		return argo.ParseVersion(match[1])
	}
	return argo.Version{}
}

var namesArgoChart = regexp.MustCompile(`\bname: *["']?argo-cd\b`)

// findsHelm3 reports whether any Argo CD in the input renders with Helm 3. Call it when all has been followed.
func (r *reader) findsHelm3(ctx context.Context) bool {
	if len(r.argoCDs.rendered) == 0 {
		for _, folder := range r.argoCDs.charts {
			r.renderRoot(ctx, config.Root{Chart: folder}) // it notes the version, and a chart that fails tells none
		}
	}
	versions := r.argoCDs.rendered
	if len(versions) == 0 {
		versions = r.argoCDs.named
	}
	return slices.ContainsFunc(versions, func(version argo.Version) bool { return version.IsBefore(argo.Helm4Since) })
}
