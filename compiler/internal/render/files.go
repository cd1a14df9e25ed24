package render

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/source"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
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
		output.Bases = []model.Source{{URL: entry.Git, Path: entry.Path, Version: entry.Ref, At: entry.Origin.At("ref")}}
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
