package handwritten

import (
	"regexp"
	"slices"
	"sync"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
)

// argoCDs collects the versions of Argo CD that the input installs. It is safe for concurrent use.
type argoCDs struct {
	mutex sync.Mutex
	// rendered come from objects. named come from the addresses of bases, which an overlay may give another image.
	rendered, named []argo.Version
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

// useHelm3 reports whether any of them renders with Helm 3. Call it when all are added.
func (a *argoCDs) useHelm3() bool {
	versions := a.rendered
	if len(versions) == 0 {
		versions = a.named
	}
	return slices.ContainsFunc(versions, func(version argo.Version) bool { return version.IsBefore(argo.Helm4Since) })
}
