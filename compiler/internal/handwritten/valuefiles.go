package handwritten

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/internal/source"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
)

// chartInput is a file that a Helm source names: one in a repository, or else the bytes of one.
type chartInput struct {
	file location
	name string
	data []byte
}

// absent marks a file that ignoreMissingValueFiles forgives.
type absent struct{ error }

func (a absent) Unwrap() error { return a.error }

func (j *job) valueFileLayers(ctx context.Context, spec *sourceSpec, place chartPlace) (layers []model.Layer, failures error) {
	found := make([][]chartInput, len(spec.Helm.ValueFiles))
	// A file that is listed by name keeps its own place in the order, whatever globs match it.
	listed := map[location]bool{}
	at := func(i int) model.Position { return spec.at("helm", "valueFiles", strconv.Itoa(i)) }
	for i, written := range spec.Helm.ValueFiles {
		var err error
		found[i], err = j.findInputs(ctx, spec, place, written)
		if _, isAbsent := errors.AsType[absent](err); err != nil && (!isAbsent || !spec.Helm.IgnoreMissingValueFiles) {
			failures = errors.Join(failures, diag.Place(err, at(i)))
		}
		if len(found[i]) == 1 && !isGlob(written) {
			listed[found[i][0].file] = true
		}
	}
	for i, inputs := range found {
		for _, input := range inputs {
			if isGlob(spec.Helm.ValueFiles[i]) && input.file.space != nil && listed[input.file] {
				continue
			}
			listed[input.file] = true
			read, err := j.readInput(input)
			if err != nil {
				failures = errors.Join(failures, diag.Place(err, at(i)))
			}
			for _, layer := range read {
				if layer.Origin.File == "" {
					layer.Origin = model.Origin{Via: layer.Name, Locate: func(model.Path) model.Position { return at(i) }}
				}
				layers = append(layers, layer)
			}
		}
	}
	return layers, failures
}

func (j *job) readInput(input chartInput) ([]model.Layer, error) {
	if input.file.space == nil {
		return valuesOrFault(input.name, input.data, "")
	}
	j.use(input.file)
	return j.readValues(input.file)
}

func (r *reader) readValues(file location) ([]model.Layer, error) {
	return r.valueFiles.Do(file, func() ([]model.Layer, error) {
		data, err := file.space.ReadFile(file.name)
		if err != nil {
			return nil, err
		}
		return valuesOrFault(file.name, data, file.space.Position(file.name, 0, 0).File)
	})
}

func valuesOrFault(name string, data []byte, file string) ([]model.Layer, error) {
	layers, err := decodeValues(name, data, file)
	invalid, ok := errors.AsType[*valuesError](err)
	switch {
	case !ok:
		return layers, nil
	case file == "":
		return nil, &diag.Finding{Message: fmt.Sprintf("%s, line %d: %s", name, invalid.line, invalid.message)}
	}
	return nil, &diag.Finding{At: model.Position{File: file, Line: invalid.line}, Message: name + " cannot be read: " + invalid.message}
}

func (j *job) fileParameter(ctx context.Context, spec *sourceSpec, place chartPlace, written string) ([]byte, error) {
	inputs, err := j.findInputs(ctx, spec, place, written)
	switch {
	case len(inputs) == 0:
		return nil, err
	case inputs[0].file.space == nil:
		return inputs[0].data, nil
	}
	return inputs[0].file.space.ReadFile(inputs[0].file.name)
}

// findInputs resolves an entry of valueFiles or fileParameters.
func (j *job) findInputs(ctx context.Context, spec *sourceSpec, place chartPlace, written string) ([]chartInput, error) {
	first, rest, _ := strings.Cut(written, "/")
	if i := slices.IndexFunc(j.specs, func(other *sourceSpec) bool { return other.Ref != "" && "$"+other.Ref == first }); i >= 0 {
		other := j.specs[i]
		if other.Chart != "" {
			return nil, &diag.Finding{Message: first + " names a chart, and only a git source can lend its files"}
		}
		repository, err := j.repository(ctx, other.RepoURL, other.TargetRevision)
		if err != nil {
			return nil, diag.Place(err, other.at("repoURL"))
		}
		return j.findIn(repository, strings.TrimPrefix(spec.expand(rest, j.cluster.Kubernetes), "/"))
	}
	name := spec.expand(written, j.cluster.Kubernetes)
	switch scheme, _, isURL := strings.Cut(name, "://"); {
	case strings.HasPrefix(first, "$") && strings.HasPrefix(name, "/"):
		return nil, &diag.Finding{Message: "no source has  ref: " + first[1:], Hint: "add one under sources, with the repoURL and targetRevision of the repository that holds the file"}
	case isURL && scheme != "http" && scheme != "https":
		return nil, &diag.Finding{Rule: ruleid.NotChecked, Message: fmt.Sprintf("a Helm plugin reads %s:// files, and garboard starts no programs", scheme)}
	case isURL:
		data, err := j.Renderer.Sources.File(ctx, name)
		if err != nil {
			return nil, err
		}
		return []chartInput{{name: source.Redact(name), data: data}}, nil
	case place.ref.Space == nil:
		return findInArchive(place, name)
	case !path.IsAbs(name):
		name = path.Join(spec.Path, name)
	}
	return j.findIn(repository{roots: []location{place.root}}, strings.TrimPrefix(name, "/"))
}

func (j *job) findIn(repository repository, name string) ([]chartInput, error) {
	if name = path.Clean(name); !isGlob(name) {
		root, err := repository.find(name)
		switch {
		case err == nil:
			return []chartInput{{file: root.join(name)}}, nil
		case fs.ValidPath(name):
			err = absent{err}
		}
		return nil, err
	}
	for _, root := range repository.roots {
		files, err := listing{j.reader, root}.Files()
		var inputs []chartInput
		for _, file := range files {
			if matchesGlob(strings.Split(name, "/"), strings.Split(file, "/")) {
				inputs = append(inputs, chartInput{file: root.join(file)})
			}
		}
		if len(inputs) > 0 || err != nil {
			return inputs, err
		}
	}
	return nil, absent{&diag.Finding{Message: "no file matches " + name}}
}

// findInArchive finds the files that a published chart brings along, such as values-production.yaml.
func findInArchive(place chartPlace, pattern string) ([]chartInput, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(place.archive))
	if err != nil {
		return nil, nil //nolint:nilerr // the chart's own failure is reported
	}
	var inputs []chartInput
	archive := tar.NewReader(io.LimitReader(unzipped, helm.MaxChartSize))
	for header, err := archive.Next(); err == nil; header, err = archive.Next() {
		_, name, _ := strings.Cut(header.Name, "/")
		if matchesGlob(strings.Split(path.Clean(strings.TrimPrefix(pattern, "/")), "/"), strings.Split(name, "/")) {
			data, _ := io.ReadAll(archive)
			inputs = append(inputs, chartInput{name: path.Join(place.ref.Name, name), data: data})
		}
	}
	if len(inputs) == 0 {
		return nil, absent{&diag.Finding{
			Message: fmt.Sprintf("the chart %s has no file %s", place.ref.Name, pattern),
			Hint:    "for a file of your repository, add a source with  ref: values  and write $values/<path>",
		}}
	}
	slices.SortFunc(inputs, func(a, b chartInput) int { return strings.Compare(a.name, b.name) })
	return inputs, nil
}

func isGlob(name string) bool { return strings.ContainsAny(name, "*?[") }

// matchesGlob matches a path step by step, where ** stands for any number of steps.
func matchesGlob(pattern, steps []string) bool {
	// reached[i] says whether the pattern so far matches the first i steps.
	reached := make([]bool, len(steps)+1)
	reached[0] = true
	for _, part := range pattern {
		next := make([]bool, len(reached))
		for i := range next {
			if part == "**" {
				next[i] = reached[i] || i > 0 && next[i-1]
			} else if i > 0 && reached[i-1] {
				next[i], _ = path.Match(part, steps[i-1])
			}
		}
		reached = next
	}
	return reached[len(steps)]
}
