package handwritten

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"

	"github.com/gobwas/glob"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

type directoryFields struct {
	Recurse bool   `json:"recurse"`
	Include string `json:"include"`
	Exclude string `json:"exclude"`
}

// pins reports whether the block decides the source's type. The controller deletes an empty one.
func (d directoryFields) pins() bool { return d != directoryFields{} }

func (d directoryFields) selects(name string) bool {
	matches := func(pattern string) bool {
		compiled, err := glob.Compile(pattern)
		return err == nil && argo.MatchGlob(compiled, name)
	}
	return (d.Include == "" || matches(d.Include)) && (d.Exclude == "" || !matches(d.Exclude))
}

type directoryKey struct {
	folder location
	directoryFields
}

// directory is a folder as Argo CD reads plain manifests.
type directory struct {
	resources []model.Resource
	// selected holds every file that was looked at, and files those that gave objects.
	selected, files []string
	bytes           int
	err             error
}

func (j *job) directory(spec *sourceSpec, source *model.Source, folder location) (render.Output, error) {
	key := directoryKey{folder, spec.Directory}
	read := j.directories.Get(key, func() directory { return j.readDirectory(key) })
	for _, name := range read.selected {
		j.use(location{folder.space, name})
	}
	source.Files, j.directoryBytes = read.files, max(j.directoryBytes, read.bytes)
	resources := read.resources
	if !folder.space.Local() {
		resources = slices.Clone(resources)
		for i := range resources {
			resources[i].Origin.Position = source.At
		}
	}
	return render.Output{Resources: resources}, read.err
}

// skipComment is the marker as it is meant to be used. Elsewhere in a file, argo-limit reports it.
var skipComment = regexp.MustCompile(`(?m)^#.*\+argocd:skip-file-rendering`)

func (r *reader) readDirectory(key directoryKey) (read directory) {
	space := key.folder.space
	err := space.Walk(key.folder.name, func(name string, isDir bool) error {
		switch {
		case isDir && (!key.Recurse || isLink(location{space, name})):
			return fs.SkipDir
		case isDir || !key.selects(key.folder.below(name)):
			return nil
		case path.Ext(name) == ".jsonnet":
			read.err = errors.Join(read.err, &diag.Finding{Rule: ruleid.NotChecked, Message: name + " is Jsonnet, which garboard does not evaluate"})
			return nil
		case !isManifestName(name):
			return nil
		}
		data, err := space.ReadFile(name)
		read.selected, read.bytes = append(read.selected, name), read.bytes+len(data)
		if text := manifest.Text(data); err == nil && !skipComment.Match(text) {
			var resources []model.Resource
			if resources, err = r.readManifests(location{space, name}, text); len(resources) > 0 {
				read.resources, read.files = append(read.resources, resources...), append(read.files, name)
				err = errors.Join(err, checkStrayMarker(location{space, name}, text, resources))
			}
		}
		read.err = errors.Join(read.err, err)
		return nil
	})
	read.err = errors.Join(read.err, err)
	return read
}

// checkStrayMarker finds the marker in a comment within a document, which no object shows.
func checkStrayMarker(file location, text []byte, resources []model.Resource) error {
	marker := []byte("+argocd:skip-file-rendering")
	before, _, found := bytes.Cut(text, marker)
	if !found || slices.ContainsFunc(resources, func(each model.Resource) bool { return bytes.Contains(each.JSON, marker) }) {
		return nil
	}
	return &diag.Finding{
		Rule: ruleid.ArgoLimit, At: file.space.Position(file.name, bytes.Count(before, []byte("\n"))+1, 0),
		Message: "a comment holds the text " + string(marker) + ", so Argo CD would skip the whole file and prune its objects",
		Hint:    "reword it or, if that is meant, put it at the start of a line of its own",
	}
}

func isLink(file location) bool {
	entries, _ := file.space.ReadDir(path.Dir(file.name))
	return slices.ContainsFunc(entries, func(each fs.DirEntry) bool {
		return each.Name() == path.Base(file.name) && each.Type()&fs.ModeSymlink != 0
	})
}

// readManifests decodes a file of a directory source. Argo CD passes over YAML that does not look like a manifest.
func (r *reader) readManifests(file location, text []byte) ([]model.Resource, error) {
	resources, err := r.Renderer.Decoder.File(text, file.name, file.space.Local())
	if err == nil {
		return resources, nil
	}
	has := func(words string) bool { return bytes.Contains(text, []byte(words)) }
	first := diag.All(err)[0]
	switch {
	case isKustomization(path.Base(file.name)) && has("kind:"):
		first.Message, first.Hint = file.name+" is read as a manifest, since the source has a directory block, and fails at sync", "remove the directory block, or exclude the file"
		return resources, &first
	case path.Ext(file.name) == ".json":
		first.Hint = "Argo CD reads every .json file in the folder as a manifest; give this one another extension, or exclude it"
		return resources, &first
	case len(resources) == 0 && (!has("apiVersion:") || !has("kind:") || !has("metadata:")):
		return nil, nil
	}
	return resources, err
}
