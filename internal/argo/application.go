package argo

import (
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// ReadDestination returns the destination of an Application's manifest, as written.
func ReadDestination(application map[string]any) model.Destination {
	written := manifest.Map(application, "spec", "destination")
	return model.Destination{
		Server:    strings.TrimRight(manifest.String(written, "server"), "/"),
		Name:      manifest.String(written, "name"),
		Namespace: manifest.String(written, "namespace"),
	}
}

// SourcePaths returns the place of each source in an Application's manifest.
// As in Argo CD, `sources` takes precedence over `source`.
func SourcePaths(application map[string]any) []model.Path {
	var paths []model.Path
	for i := range manifest.List(application, "spec", "sources") {
		paths = append(paths, model.Path{"spec", "sources", strconv.Itoa(i)})
	}
	if paths == nil && manifest.Map(application, "spec", "source") != nil {
		paths = []model.Path{{"spec", "source"}}
	}
	if paths == nil && manifest.Map(application, "spec", "sourceHydrator", "drySource") != nil {
		paths = []model.Path{{"spec", "sourceHydrator", "drySource"}}
	}
	return paths
}

// OverrideFiles returns the files in a source's folder that are merged into an Application's source, in order.
func OverrideFiles(application string) []string {
	return []string{".argocd-source.yaml", ".argocd-source-" + application + ".yaml"}
}
