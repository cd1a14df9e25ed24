package kustomize

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
)

// The methods here gather what one reference names, and return the reference
// to put in its place. After a fault that is empty.

// resource gathers a file of objects, or a base.
func (g *gatherer) resource(ctx context.Context, l *layer, written string, at site) string {
	if l.isFolder(written) {
		return g.reference(g.base(ctx, l, written, at), types.KustomizationKind, at)
	}
	name := path.Join(l.dir, written)
	_, err := l.space.Stat(name)
	if errors.Is(err, fs.ErrNotExist) && !isWebURL(written) && !path.IsAbs(written) {
		g.fail(diag.Amend(unreadable(l.space, name, err, at), func(fault *diag.Finding) { fault.Missing = name }))
		return ""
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
	fetched := model.Source{URL: space.URL(), Path: remote.dir, Version: remote.ref, At: at.position()}
	g.remotes = append(g.remotes, fetched)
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
		key = path.Base(written)
		name = written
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
