package rules

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
)

const (
	directoryLimit = 10_000_000
	// requestLimit is the API server's limit on a request's body.
	requestLimit = 3 << 20
	skipMarker   = "+argocd:skip-file-rendering"
)

var argoLimit = rule{
	id: "argo-limit", severity: model.Error,
	summary: "Over 10 MB in one source, an object too large for its apply mode, or the marker that makes Argo CD skip a file",
	doc: "Argo CD reads at most 10,000,000 bytes of plain manifests for one source. Client-side apply copies an object into an annotation, " +
		"and annotations may total 262,144 bytes; garboard sets `ServerSideApply=true` where that is needed. " +
		"A file that holds `" + skipMarker + "` anywhere is skipped in silence, and its objects are pruned.",
	run: func(p *Pass) {
		type traits struct{ large, marked bool }
		known := map[*model.Object]traits{}
		for _, app := range p.Apps {
			if app.DirectoryBytes > directoryLimit {
				p.reportApp(app, finding{
					message: fmt.Sprintf("%s has %.1f MB of manifests, and Argo CD reads at most 10 MB for one source", app.title(), float64(app.DirectoryBytes)/1e6),
					hint:    "split it in two, for instance with its CRDs on their own",
				})
			}
			for _, resource := range app.Resources {
				found, ok := known[resource.Object]
				if !ok {
					found = traits{argo.TooLargeForClientSide(resource.Object), bytes.Contains(resource.JSON, []byte(skipMarker))}
					known[resource.Object] = found
				}
				if found.large && isSent(resource.Object) {
					p.checkSize(Item{Resource: resource, App: app})
				}
				if found.marked && app.DirectoryBytes > 0 {
					p.reportMarker(Item{Resource: resource, App: app})
				}
			}
		}
	},
}

func (p *Pass) checkSize(item Item) {
	own, inherited := argo.ObjectOptions(item.Object), argo.SyncOptions(item.App.Object)
	serverSide := slices.Contains(own, "ServerSideApply=true") || slices.Contains(inherited, "ServerSideApply=true") && !slices.Contains(own, "ServerSideApply=false")
	switch {
	case len(item.JSON) > requestLimit:
		p.report(item, finding{message: fmt.Sprintf("%s is %d bytes, and the API server takes at most %d", item, len(item.JSON), requestLimit), hint: "split it, or keep the data outside the cluster"})
	case !serverSide && !slices.Contains(slices.Concat(own, inherited), "Replace=true"):
		p.report(item, finding{
			message: fmt.Sprintf("%s is %d bytes, too large for client-side apply, which copies it into an annotation of at most %d", item, len(item.JSON), argo.AnnotationsLimit),
			hint:    "give the Application the sync option ServerSideApply=true",
		})
	}
}

func (p *Pass) reportMarker(item Item) {
	f := finding{message: fmt.Sprintf("%s holds the text %s, so Argo CD would skip its whole file and prune it", item, skipMarker), hint: "reword that text"}
	manifest.EachLeaf(item.Body(), nil, func(path model.Path, value any) {
		if f.path == nil && strings.Contains(manifest.String(value), skipMarker) {
			f.path = path
		}
	})
	p.report(item, f)
}
