package render

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/source"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

type manifestsKey struct{ git, ref, path string }

// readManifests reads one entry of an addon's manifests or a cluster's crds.
func (r *Renderer) readManifests(ctx context.Context, entry fleet.Manifests) (Output, error) {
	isURL := entry.Git == "" && (strings.HasPrefix(entry.Path, "https://") || strings.HasPrefix(entry.Path, "http://"))
	resources, err := r.manifests.Do(manifestsKey{entry.Git, entry.Ref, entry.Path}, func() ([]model.Resource, error) {
		switch {
		case isURL:
			data, err := r.Sources.File(ctx, entry.Path)
			if err != nil {
				return nil, err
			}
			return r.Decoder.File(data, source.Redact(entry.Path), false)
		case entry.Git != "":
			space, err := r.Sources.Git(ctx, entry.Git, entry.Ref)
			if err != nil {
				return nil, err
			}
			return r.readPath(space, path.Clean(entry.Path))
		}
		return r.readPath(r.Space, path.Clean(entry.Path))
	})
	if err != nil {
		return Output{}, diag.Place(err, entry.Origin.At())
	}

	output := Output{Resources: resources}
	switch {
	case isURL:
		output.Resources = withPosition(resources, entry.Origin.At())
		output.Bases = []model.Source{{URL: entry.Path, At: entry.Origin.At()}}
	case entry.Git != "":
		output.Resources = withPosition(resources, entry.Origin.At())
		base := model.Source{URL: entry.Git, Path: entry.Path, Version: entry.Ref, At: entry.Origin.At("ref")}
		output.Bases = []model.Source{base}
	default:
		output.Unread = r.unread.Get(entry.Path, func() []string {
			return unreadManifests(r.Space, path.Clean(entry.Path))
		})
	}
	if len(resources) == 0 {
		output.Empty = []model.Source{{Path: source.Redact(cmp.Or(entry.Path, entry.Git)), At: entry.Origin.At()}}
	}
	return output, nil
}

// readPath reads a file, or the YAML and JSON files at any depth in a folder.
func (r *Renderer) readPath(space *workspace.Space, name string) ([]model.Resource, error) {
	info, err := space.Stat(name)
	if err != nil {
		return nil, err
	}
	files := []string{name}
	if info.IsDir() {
		files, err = manifestFiles(space, name)
		if err != nil {
			return nil, err
		}
	}
	var resources []model.Resource
	var failures []error
	for _, file := range files {
		data, err := space.ReadFile(file)
		if err == nil {
			var read []model.Resource
			read, err = r.Decoder.File(data, file, space.Local())
			resources = append(resources, read...)
		}
		failures = append(failures, err)
	}
	return resources, errors.Join(failures...)
}

func manifestFiles(space *workspace.Space, folder string) ([]string, error) {
	var files []string
	err := space.Walk(folder, func(name string, isDir bool) error {
		switch base := path.Base(name); {
		case strings.HasPrefix(base, "."):
			return fs.SkipDir
		case isDir:
		case base == "Chart.yaml":
			return &diag.Finding{
				Message: path.Dir(name) + " is a Helm chart, not a folder of manifests",
				Hint:    `use helm: chart: "` + path.Dir(name) + `"`,
			}
		case base == "kustomization.yaml" || base == "kustomization.yml" || base == "Kustomization":
			// Upstream folders of CRDs often carry one, and cannot be edited.
			if space.Local() {
				return &diag.Finding{
					Message: path.Dir(name) + " holds a kustomization, which manifests would not apply",
					Hint:    `use kustomize: "` + path.Dir(name) + `", or list the files`,
				}
			}
		case slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name))):
			files = append(files, name)
		}
		return nil
	})
	return files, err
}

var startsObject = regexp.MustCompile(`(?m)^(?:\s*"apiVersion"|apiVersion)\s*:`)

// unreadManifests returns the files of a folder that hold objects, and whose extension is a slip.
func unreadManifests(space *workspace.Space, folder string) []string {
	if info, err := space.Stat(folder); err != nil || !info.IsDir() {
		return nil
	}
	var files []string
	_ = space.Walk(folder, func(name string, isDir bool) error {
		if strings.HasPrefix(path.Base(name), ".") {
			return fs.SkipDir
		}
		// A text file among manifests is rather notes, unless an editor has added the extension.
		isNotes := path.Ext(name) == ".txt" && path.Ext(strings.TrimSuffix(name, ".txt")) == ""
		if !isDir && !isNotes && manifest.HasMistypedExtension(name) {
			if data, _ := space.ReadFile(name); startsObject.Match(manifest.Text(data)) && !isScript(data) {
				files = append(files, name)
			}
		}
		return nil
	})
	return files
}

func isScript(data []byte) bool { return bytes.HasPrefix(data, []byte("#!")) }
