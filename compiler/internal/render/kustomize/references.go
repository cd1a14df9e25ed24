package kustomize

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/garboard/garboard/compiler/internal/source"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/suggest"
)

// The methods here gather what one reference names, and return the reference
// to put in its place. After a fault that is empty.

// resource gathers a file of objects, or a base.
func (g *gatherer) resource(ctx context.Context, l *layer, written string, at site) string {
	if l.isFolder(written) {
		return g.reference(g.base(ctx, l, written, at), types.KustomizationKind, at)
	}
	objects := g.loadYAML(ctx, l, written, at)
	if objects == nil {
		return ""
	}
	return g.add(part{written: written, entry: at, parent: l, objects: objects}, g.markFile(objects, at))
}

func (g *gatherer) component(ctx context.Context, l *layer, written string, at site) string {
	return g.reference(g.base(ctx, l, written, at), types.ComponentKind, at)
}

func (g *gatherer) reference(base *layer, kind string, at site) string {
	switch {
	case base == nil:
		return ""
	case base.body["kind"] == kind:
	case kind == types.ComponentKind:
		g.fail(at.fault("list it under resources", "%s is a Kustomization, not a Component", base.dir))
	default:
		g.fail(at.fault("list it under components", "%s is a Component, not a Kustomization", base.dir))
	}
	return "../" + base.name
}

func (l *layer) isFolder(written string) bool {
	if isWebURL(written) {
		return isRepositoryURL(written)
	}
	if info, err := l.space.Stat(path.Join(l.dir, written)); err == nil && written != "" {
		return info.IsDir()
	}
	_, isGit := parseGitBase(written)
	return isGit
}

func (g *gatherer) base(ctx context.Context, l *layer, written string, at site) *layer {
	remote, isGit := parseGitBase(written)
	if !isGit {
		in := l.folder
		in.dir = path.Join(l.dir, written)
		if path.IsAbs(written) {
			in.dir = written
		}
		return g.kustomization(ctx, in, l, at)
	}
	space, err := g.sources.Git(ctx, remote.url, remote.ref)
	if err != nil {
		g.fail(at.place(err))
		return nil
	}
	g.remotes = append(g.remotes, model.Source{URL: space.URL(), Path: remote.dir, Version: remote.ref, At: at.position()})
	return g.kustomization(ctx, folder{space: space, dir: remote.dir, entry: at, ref: remote.ref}, l, at)
}

func (g *gatherer) yamlFile(ctx context.Context, l *layer, written string, at site) string {
	return g.addFile(l, written, at, g.loadYAML(ctx, l, written, at))
}

// plainFile keeps every byte, as a generator's output holds them.
func (g *gatherer) plainFile(ctx context.Context, l *layer, written string, at site) string {
	return g.addFile(l, written, at, g.load(ctx, l, written, at))
}

func (g *gatherer) addFile(l *layer, written string, at site, loaded *file) string {
	if loaded == nil {
		return ""
	}
	return g.add(part{written: written, entry: at, parent: l}, loaded.data)
}

// keyedFile gathers a generator's "path" or "key=path".
func (g *gatherer) keyedFile(ctx context.Context, l *layer, written string, at site) string {
	key, name, hasKey := strings.Cut(written, "=")
	if !hasKey {
		key, name = path.Base(written), written
	}
	if key == "" || strings.Contains(name, "=") {
		g.fail(at.fault("", `a generator's file is written as path or key=path, with no other "="`))
		return ""
	}
	return key + "=" + g.plainFile(ctx, l, name, at)
}

// inlineOrFile gathers an entry that holds either YAML or a path. YAML becomes
// a file too, so that the library never has to tell which.
func (g *gatherer) inlineOrFile(ctx context.Context, l *layer, written string, at site) string {
	if !isInline(written) {
		return g.yamlFile(ctx, l, written, at)
	}
	g.checkInline(written, at)
	return g.add(part{written: "the inline patch", entry: at, parent: l}, []byte(written))
}

func isInline(written string) bool {
	return strings.Contains(strings.TrimSpace(written), "\n") || strings.HasPrefix(written, "{")
}

func (g *gatherer) checkInline(text string, at site) {
	if failure := checkAliases([]byte(text)); failure != nil {
		g.fail(at.fault("", "%s", failure.Message))
	}
}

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
	return loaded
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
	var seen [256]bool
	for _, rest, found := bytes.Cut(text, []byte("&")); found && len(rest) > 0; _, rest, found = bytes.Cut(rest, []byte("&")) {
		first := rest[0]
		if !seen[first] && first > ' ' && bytes.Contains(text, []byte{'*', first}) {
			return true
		}
		seen[first] = true
	}
	return false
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
	case !within(path.Join(l.space.Base(), name), path.Join(l.space.Base(), l.dir)):
		g.fail(at.fault("move the file here, or give its folder a kustomization.yaml and list that folder",
			"%s is outside the kustomization's folder, which kustomize allows for bases only", written))
	default:
		loaded := l.file(written, data)
		g.noteEditor(loaded)
		return loaded
	}
	return nil
}

func unreadable(space *workspace.Space, name string, err error, at site) error {
	var siblings []string
	if errors.Is(err, fs.ErrNotExist) {
		entries, _ := space.ReadDir(path.Dir(name))
		for _, entry := range entries {
			siblings = append(siblings, entry.Name())
		}
	}
	message := source.Redact(err.Error())
	if !space.Local() {
		message += " in " + space.URL()
	}
	return at.fault(suggest.Hint(path.Base(name), siblings), "%s", message)
}
