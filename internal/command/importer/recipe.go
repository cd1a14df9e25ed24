package importer

import (
	"regexp"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// recipe is an Application's sources, in the shape of an addon's.
type recipe struct {
	chart *model.Source
	// values is valuesFiles and then inline, merged.
	values, inline map[string]any
	valuesFiles    []valuesFile
	// mergedBecause says why the values files cannot stay files, or is empty.
	mergedBecause string
	skipCRDs      bool
	// kustomization comes with the edits that the Application makes to it.
	kustomization *model.Source
	edits         map[string]any
	// bases is as basesOf returns it.
	bases       []string
	directories []model.Source
	// objects are written out as they are. droppedKinds are those of Argo CD's own that the sources give.
	objects      []model.Resource
	droppedKinds []string
	// files are the user's files that are copied into the fleet.
	files []string
	// withheld says which file of a chart is not copied, for what may be a credential in it. It is usually empty.
	withheld string
}

// recipeOf returns an Application's recipe, or why an addon cannot hold it.
func (c *conversion) recipeOf(application *model.Application) (r recipe, problem string) {
	if len(application.Resources) == 0 && !slices.ContainsFunc(application.Sources, isTemplated) {
		return r, "it deploys nothing"
	}
	specs := manifest.List(application.Body(), "spec", "sources")
	if len(specs) == 0 {
		specs = []any{manifest.Get(application.Body(), "spec", "source")}
	}
	// A source that only has a ref, for other sources' value files, is not among Sources.
	specs = slices.DeleteFunc(slices.Clone(specs), func(spec any) bool {
		return manifest.String(spec, "path") == "" && manifest.String(spec, "chart") == ""
	})
	if len(specs) != len(application.Sources) {
		return r, "the Source Hydrator renders it"
	}
	for i, source := range application.Sources {
		spec := c.withOverrides(application, source, specs[i])
		switch {
		case usesCommit(spec):
			return r, "it uses $" + commitVariable + ", which a fleet does not have; write a value, and import again"
		case source.Tool == model.Helm && r.chart != nil, source.Tool == model.Kustomize && r.kustomization != nil:
			return r, "it has two " + string(source.Tool) + " sources, and an addon takes one; split it in two"
		case source.Tool == model.Helm:
			r.chart = &source
			r.skipCRDs = manifest.Get(spec, "helm", "skipCrds") == true
			c.addValues(&r, source.Values)
		case source.Tool == model.Kustomize:
			r.kustomization = &source
			r.bases = c.basesOf(source)
			r.edits = c.editsOf(application, source, spec)
		default:
			r.directories = append(r.directories, source)
		}
		if source.URL == "" {
			r.files = append(r.files, c.filesOf(source, editedFiles(r.edits))...)
		}
	}
	return r, ""
}

func isTemplated(source model.Source) bool { return source.Tool != model.Directory }

var releaseTag = regexp.MustCompile(`^[\w/-]*\d+\.\d+\.\d+[\w.+-]*$`)

// pinned returns the exact version of a chart, or the tag or commit of a git source.
func pinned(source *model.Source) string {
	if source.Chart == "" && releaseTag.MatchString(source.Version) {
		return source.Version
	}
	return source.Resolved
}
