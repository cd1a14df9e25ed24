package kustomize

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"path"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/source"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/dirs"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/suggest"
)

func (g *gatherer) loadYAML(ctx context.Context, l *layer, written string, at site) *file {
	loaded := g.load(ctx, l, written, at)
	if loaded == nil {
		return nil
	}
	loaded.data = manifest.Text(loaded.data)
	if failure := checkAliases(loaded.data); failure != nil {
		g.fail(loaded.invalid(failure))
		return nil
	}
	if !g.isReadWhole(loaded) {
		return nil
	}
	return loaded
}

// isReadWhole fails on a file of the user's that would lose a part in silence.
func (g *gatherer) isReadWhole(f *file) bool {
	if !f.local {
		return true
	}
	for _, document := range manifest.Split(manifest.Text(f.data)) {
		if failure := manifest.CheckWhole(document); failure != nil {
			g.fail(f.invalid(failure))
			return false
		}
	}
	return true
}

// checkAliases decodes the documents that may have aliases, since the library
// expands those without a limit.
func checkAliases(text []byte) *manifest.Error {
	for _, document := range manifest.Split(text) {
		if !mayHaveAlias(document.Text) {
			continue
		}
		_, err := manifest.Decode(document)
		if failure, ok := errors.AsType[*manifest.Error](err); ok {
			return failure
		}
	}
	return nil
}

// mayHaveAlias looks for an "&x" and a "*x", which spares most large CRDs.
func mayHaveAlias(text []byte) bool {
	var searched [256]bool
	rest := text
	for {
		_, after, found := bytes.Cut(rest, []byte("&"))
		if !found || len(after) == 0 {
			return false
		}
		first := after[0]
		if !searched[first] && first > ' ' && bytes.Contains(text, []byte{'*', first}) {
			return true
		}
		searched[first] = true
		rest = after
	}
}

// load reads a URL, or a file in or below the kustomization's folder.
func (g *gatherer) load(ctx context.Context, l *layer, written string, at site) *file {
	if isWebURL(written) {
		data, err := g.sources.File(ctx, written)
		if err != nil {
			g.fail(at.place(err))
			return nil
		}
		name := source.Redact(written)
		g.remotes = append(g.remotes, model.Source{URL: name, At: at.position()})
		return &file{name: name, entry: at, data: data}
	}
	name := path.Join(l.dir, written)
	if path.IsAbs(written) {
		name = written
	}
	data, err := l.space.ReadFile(name)
	switch {
	case written == "":
		g.fail(at.fault("", "the path is empty"))
	case err != nil:
		g.fail(unreadable(l.space, name, err, at))
	case !dirs.Within(path.Join(l.space.Base(), name), path.Join(l.space.Base(), l.dir)) && g.isRestricted():
		g.fail(at.fault("move the file here, or give its folder a kustomization.yaml and list that folder",
			"%s is outside the kustomization's folder, which kustomize allows for bases only", written))
	default:
		loaded := l.file(written, data)
		g.noteEditor(loaded)
		return loaded
	}
	return nil
}

func (g *gatherer) isRestricted() bool {
	return g.request.IsUnrestricted == nil || !g.request.IsUnrestricted()
}

func unreadable(space *workspace.Space, name string, err error, at site) error {
	fault := &diag.Finding{Message: source.Redact(err.Error())}
	if !space.Local() {
		fault.Message += " in " + space.URL()
	}
	if errors.Is(err, fs.ErrNotExist) {
		entries, _ := space.ReadDir(path.Dir(name))
		var siblings []string
		for _, entry := range entries {
			siblings = append(siblings, entry.Name())
		}
		fault.Missing = name
		fault.Hint = suggest.Hint(path.Base(name), siblings)
	}
	return at.place(fault)
}
