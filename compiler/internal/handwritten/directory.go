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
	"github.com/garboard/garboard/internal/words"
)

type directoryFields struct {
	Recurse bool   `json:"recurse"`
	Include string `json:"include"`
	Exclude string `json:"exclude"`
}

// isSet reports whether the block has any field, and so decides the source's type. Argo CD deletes an empty one.
func (d directoryFields) isSet() bool { return d != directoryFields{} }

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
	// kustomizations holds the fault of each one that is read as a manifest.
	kustomizations []diag.Finding
	bytes          int
	err            error
}

func (j *job) directory(spec *sourceSpec, source *model.Source, folder location) (render.Output, error) {
	key := directoryKey{folder, spec.Directory}
	read := j.directories.Get(key, func() directory { return j.readDirectory(key) })
	for _, name := range read.selected {
		j.use(location{folder.space, name})
	}
	if folder.space.Local() {
		j.used = append(j.used, j.folders.supersededBy(read.selected)...)
	}
	source.Files = read.files
	j.directoryBytes = max(j.directoryBytes, read.bytes)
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
	var jsonnet []string
	err := space.Walk(key.folder.name, func(name string, isDir bool) error {
		switch {
		case isDir && (!key.Recurse || isLink(location{space, name})):
			return fs.SkipDir
		case isDir || !key.selects(key.folder.below(name)):
			return nil
		case path.Ext(name) == ".jsonnet":
			jsonnet = append(jsonnet, name)
			return nil
		case !isManifestName(name):
			return nil
		}
		err := r.addFile(&read, location{space, name})
		read.err = errors.Join(read.err, err)
		return nil
	})
	read.err = errors.Join(read.err, err, notEvaluated(jsonnet), oneForAll(read.kustomizations))
	return read
}

// notEvaluated returns one finding for the Jsonnet files of a folder.
func notEvaluated(files []string) error {
	if len(files) == 0 {
		return nil
	}
	subject := files[0] + " is"
	if others := len(files) - 1; others > 0 {
		subject = files[0] + " and " + words.Count(others, "other file") + " are"
	}
	return &diag.Finding{Rule: ruleid.NotChecked, Message: subject + " Jsonnet, which garboard does not evaluate"}
}

// oneForAll returns one finding for the kustomizations of a folder, since one directory block is the cause.
func oneForAll(faults []diag.Finding) error {
	if len(faults) == 0 {
		return nil
	}
	first := faults[0]
	if others := len(faults) - 1; others > 0 {
		first.Hint = "remove the directory block, or exclude the file and " + words.Count(others, "other kustomization")
	}
	return &first
}

// addFile adds the objects of a file to a directory source.
func (r *reader) addFile(into *directory, file location) error {
	data, err := file.space.ReadFile(file.name)
	into.selected = append(into.selected, file.name)
	into.bytes += len(data)
	text := manifest.Text(data)
	if err != nil || skipComment.Match(text) {
		return err
	}

	resources, err := r.Renderer.Decoder.File(text, file.name, file.space.Local())
	switch {
	case err == nil:
		err = checkSingleObject(file, text)
	case isKustomization(path.Base(file.name)) && bytes.Contains(text, []byte("kind:")):
		fault := diag.All(err)[0]
		fault.Message = file.name + " is read as a manifest, since the source has a directory block, and fails at sync"
		fault.Hint = "remove the directory block, or exclude the file"
		into.kustomizations = append(into.kustomizations, fault)
		err = nil
	default:
		err = refusalOf(file, text, resources, err)
	}
	if len(resources) == 0 {
		return err
	}
	into.resources = append(into.resources, resources...)
	into.files = append(into.files, file.name)
	return errors.Join(err, checkStrayMarker(file, text, resources))
}

// checkStrayMarker finds the marker in a comment within a document, which no object shows.
func checkStrayMarker(file location, text []byte, resources []model.Resource) error {
	marker := []byte("+argocd:skip-file-rendering")
	before, _, found := bytes.Cut(text, marker)
	hasMarker := func(each model.Resource) bool { return bytes.Contains(each.JSON, marker) }
	if !found || slices.ContainsFunc(resources, hasMarker) {
		return nil
	}
	return &diag.Finding{
		Rule: ruleid.ArgoLimit,
		At:   file.space.Position(file.name, bytes.Count(before, []byte("\n"))+1, 0),
		Message: "a comment holds the text " + string(marker) +
			", so Argo CD would skip the whole file and prune its objects",
		Hint: "reword it or, if that is meant, put it at the start of a line of its own",
	}
}

// checkSingleObject fails as Argo CD does on a JSON file with several objects in a row.
func checkSingleObject(file location, text []byte) error {
	if path.Ext(file.name) != ".json" {
		return nil
	}
	documents := manifest.SplitObjects(text)
	if len(documents) < 2 {
		return nil
	}
	return &diag.Finding{
		At:      file.space.Position(file.name, documents[1].FirstLine(), 0),
		Message: file.name + " holds several objects, and Argo CD refuses a .json file with more than one",
		Hint:    "give each its own file, or make them the items of a List",
	}
}

func isLink(file location) bool {
	entries, _ := file.space.ReadDir(path.Dir(file.name))
	return slices.ContainsFunc(entries, func(each fs.DirEntry) bool {
		return each.Name() == path.Base(file.name) && each.Type()&fs.ModeSymlink != 0
	})
}

// refusalOf judges a file that does not decode whole. Argo CD passes over YAML that does not look like a manifest.
func refusalOf(file location, text []byte, decoded []model.Resource, err error) error {
	has := func(words string) bool { return bytes.Contains(text, []byte(words)) }
	switch {
	case path.Ext(file.name) == ".json":
		first := diag.All(err)[0]
		first.Hint = "Argo CD reads every .json file in the folder as a manifest; " +
			"give this one another extension, or exclude it"
		return &first
	case len(decoded) == 0 && (!has("apiVersion:") || !has("kind:") || !has("metadata:")):
		return nil
	}
	return err
}
