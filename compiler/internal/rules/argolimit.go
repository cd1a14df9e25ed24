package rules

import (
	"bytes"
	"strings"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

const (
	directoryLimit = 10_000_000
	// requestLimit is the API server's limit on a request's body.
	requestLimit = 3 << 20
	// storageLimit is etcd's default limit on a write.
	storageLimit = 3 << 19
	skipMarker   = "+argocd:skip-file-rendering"
)

var argoLimit = rule{
	id:       ruleid.ArgoLimit,
	severity: model.Error,
	summary: "Over 10 MB in one source, an object too large for its apply mode, " +
		"or the marker that makes Argo CD skip a file",
	doc: "Argo CD reads at most 10,000,000 bytes of plain manifests for one source. " +
		"Client-side apply copies an object into an annotation, and annotations may total 262,144 bytes; " +
		"garboard sets `ServerSideApply=true` where that is needed. " +
		"It warns of an object over 1.5 MiB, which etcd refuses unless it is set up otherwise. " +
		"A file that holds `" + skipMarker + "` anywhere is skipped in silence, and its objects are pruned.",
	object: func(object *model.Object) []finding {
		return append(checkSize(object), checkSkipMarker(object)...)
	},
	cluster: checkDirectorySizes,
}

func checkDirectorySizes(p clusterPass) {
	for _, application := range p.Applications {
		if application.DirectoryBytes <= directoryLimit {
			continue
		}
		megabytes := float64(application.DirectoryBytes) / 1e6
		p.reportApplication(application, finding{
			message: sayf("%s has %.1f MB of manifests, and Argo CD reads at most 10 MB for one source",
				application, megabytes),
			hint: "split it in two, for instance with its CRDs on their own",
		})
	}
}

func checkSize(object *model.Object) []finding {
	const splitIt = "split it, or keep the data outside the cluster"
	size := len(object.JSON)
	switch {
	case !argo.TooLargeForClientSide(object) || !isSent(object):
		return nil
	case size > requestLimit:
		return []finding{{
			message: sayf("%s is %d bytes, and the API server takes at most %d", object, size, requestLimit),
			hint:    splitIt,
			unless:  isNotSynced,
		}}
	}
	found := []finding{{
		message: sayf("%s is %d bytes, too large for client-side apply, "+
			"which copies it into an annotation of at most %d", object, size, argo.AnnotationsLimit),
		hint:   "give the Application the sync option ServerSideApply=true",
		unless: func(item deployment.Item) bool { return isNotSynced(item) || !isAppliedClientSide(item) },
	}}
	if size > storageLimit {
		found = append(found, finding{
			severity: model.Warning,
			message:  sayf("%s is %d bytes, and etcd stores at most %d by default", object, size, storageLimit),
			hint:     splitIt,
			unless:   isNotSynced,
		})
	}
	return found
}

// isNotSynced reports whether an object comes from no Application's source.
func isNotSynced(item deployment.Item) bool { return item.Application == nil || item.IsManifest() }

func isAppliedClientSide(item deployment.Item) bool {
	application := item.Application.Object
	isReplaced := argo.HasOption(application, item.Object, "Replace=true")
	return !isReplaced && !argo.IsAppliedServerSide(application, item.Object)
}

func checkSkipMarker(object *model.Object) []finding {
	if !bytes.Contains(object.JSON, []byte(skipMarker)) {
		return nil
	}
	f := finding{
		message: sayf("%s holds the text %s, so Argo CD would skip its whole file and prune it", object, skipMarker),
		hint:    "reword that text",
		// Argo CD looks for the marker only in a plain directory.
		unless: func(item deployment.Item) bool { return !item.IsCommitted() && !isFromDirectory(item) },
	}
	manifest.EachLeaf(object.Body(), nil, func(path model.Path, value any) {
		if f.path == nil && strings.Contains(manifest.String(value), skipMarker) {
			f.path = path
		}
	})
	return []finding{f}
}

func isFromDirectory(item deployment.Item) bool {
	return !isNotSynced(item) && item.Application.DirectoryBytes > 0
}
