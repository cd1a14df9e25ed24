package handwritten

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/internal/source"
	"github.com/garboard/garboard/compiler/internal/standin"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
)

// chartInput is a file that a Helm source names: one in a repository, or else the bytes of one.
type chartInput struct {
	file location
	name string
	data []byte
}

// missingFileError marks a file that does not exist, which ignoreMissingValueFiles allows.
type missingFileError struct{ error }

func (e missingFileError) Unwrap() error { return e.error }

// findInputs resolves an entry of valueFiles or fileParameters.
func (j *job) findInputs(
	ctx context.Context, spec *sourceSpec, chart chartLocation, written string,
) ([]chartInput, error) {
	first, rest, _ := strings.Cut(written, "/")
	hasRef := func(other *sourceSpec) bool { return other.Ref != "" && "$"+other.Ref == first }
	if i := slices.IndexFunc(j.specs, hasRef); i >= 0 {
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
		return nil, &diag.Finding{
			Message: "no source has  ref: " + first[1:],
			Hint:    "add one under sources, with the repoURL and targetRevision of the repository that holds the file",
		}
	case isURL && scheme != "http" && scheme != "https":
		message := fmt.Sprintf("a Helm plugin reads %s:// files, and garboard starts no programs", scheme)
		return nil, &diag.Finding{Rule: ruleid.NotChecked, Cause: model.CausePlugin, Message: message}
	case standin.In(name) && (isURL || chart.ref.Space == nil):
		return nil, missingFileError{errStandIn}
	case isURL:
		data, err := j.Renderer.Sources.File(ctx, name)
		if err != nil {
			return nil, err
		}
		return []chartInput{{name: source.Redact(name), data: data}}, nil
	case chart.ref.Space == nil:
		return findInArchive(chart, name)
	case !path.IsAbs(name):
		name = path.Join(spec.Path, name)
	}
	return j.findIn(repository{roots: []location{chart.root}}, strings.TrimPrefix(name, "/"))
}

func (j *job) findIn(repository repository, name string) ([]chartInput, error) {
	name = path.Clean(name)
	if !isGlob(name) {
		root, err := j.find(repository, name)
		switch {
		case err == nil:
			return []chartInput{{file: root.join(name)}}, nil
		case fs.ValidPath(name):
			err = missingFileError{err}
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
	if j.application.isForStandIn || standin.In(name) {
		return nil, missingFileError{errStandIn}
	}
	return nil, missingFileError{&diag.Finding{Missing: name, Message: "no file matches " + name}}
}

// findInArchive finds the files that a published chart brings along, such as values-production.yaml.
func findInArchive(chart chartLocation, pattern string) ([]chartInput, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(chart.archive))
	if err != nil {
		return nil, nil //nolint:nilerr // the chart's own failure is reported
	}
	var inputs []chartInput
	archive := tar.NewReader(io.LimitReader(unzipped, helm.MaxChartSize))
	for header, err := archive.Next(); err == nil; header, err = archive.Next() {
		_, name, _ := strings.Cut(header.Name, "/")
		if matchesGlob(strings.Split(path.Clean(strings.TrimPrefix(pattern, "/")), "/"), strings.Split(name, "/")) {
			data, _ := io.ReadAll(archive)
			inputs = append(inputs, chartInput{name: path.Join(chart.ref.Name, name), data: data})
		}
	}
	if len(inputs) == 0 {
		return nil, missingFileError{&diag.Finding{
			Missing: pattern,
			Message: fmt.Sprintf("the chart %s has no file %s", chart.ref.Name, pattern),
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
