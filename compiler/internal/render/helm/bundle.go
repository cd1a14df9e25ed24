package helm

import (
	"context"
	"fmt"
	"path"

	"helm.sh/helm/v3/pkg/chart/loader"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/memo"
)

// bundle is the bytes of a chart: an archive, or the files of a folder.
type bundle struct {
	location
	// name is the chart's name, if it is known without unpacking.
	name    string
	archive []byte
	files   []*loader.BufferedFile
	// fetched holds the dependencies that the folder's charts/ lacks, and sources the remote ones among them.
	fetched []*bundle
	sources []model.Source
	missing []Missing
}

// location says where a chart's files are, for messages.
type location struct {
	label string
	// local marks a folder of the user's, whose path is the label.
	local bool
}

func (p location) below(name string) location { return location{path.Join(p.label, name), p.local} }

// position returns a line of one of the chart's files, or nothing if it is not the user's.
func (p location) position(file string, line int) model.Position {
	if !p.local {
		return model.Position{}
	}
	return model.Position{File: path.Join(p.label, file), Line: line}
}

// fault points to a line of the user's file, and else names the line in the message.
func (p location) fault(file string, line int, message, hint string) *diag.Finding {
	if !p.local {
		message = fmt.Sprintf("%s: %s", model.Position{File: path.Join(p.label, file), Line: line}, message)
	}
	return &diag.Finding{Message: message, Hint: hint, At: p.position(file, line)}
}

func (b *bundle) digest() model.Digest {
	parts := []any{b.label, b.local, b.archive, len(b.files)}
	for _, file := range b.files {
		parts = append(parts, file.Name, file.Data)
	}
	for _, dependency := range b.fetched {
		parts = append(parts, dependency.digest())
	}
	return memo.Key(parts...)
}

// read returns a chart's bytes. dependents are the folders whose file:// dependencies led to it.
func (r *Renderer) read(ctx context.Context, ref Ref, dependents []string) (*bundle, error) {
	if ref.Repo != "" {
		archive, _, err := r.sources.Chart(ctx, ref.Repo, ref.Name, ref.Version)
		return &bundle{location: location{label: ref.Name}, name: ref.Name, archive: archive}, err
	}

	info, err := ref.Space.Stat(ref.Path)
	if err != nil {
		return nil, &diag.Finding{Message: "the chart " + err.Error()}
	}
	if !info.IsDir() {
		archive, err := ref.Space.ReadFile(ref.Path)
		if err != nil {
			return nil, &diag.Finding{Message: "the chart " + err.Error()}
		}
		return &bundle{location: location{label: ref.Path}, archive: archive}, nil
	}

	folder := &bundle{location: location{label: ref.Path, local: ref.Space.Local()}}
	folder.files, err = readFolder(ref.Space, folder.location)
	if err != nil {
		return nil, firstFinding(err)
	}
	return folder, r.addDependencies(ctx, ref, folder, dependents)
}

func findFile(files []*loader.BufferedFile, name string) []byte {
	for _, file := range files {
		if file.Name == name {
			return file.Data
		}
	}
	return nil
}
