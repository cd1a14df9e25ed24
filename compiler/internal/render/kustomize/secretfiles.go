package kustomize

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/garboard/garboard/internal/manifest"
)

// A slip in a secretGenerator can put a value where a name belongs, and messages quote names.
// So these slips are reported here, without the text.

// gatherFunc is a way to add a file that a kustomization refers to. It returns what to write in its place.
type gatherFunc func(ctx context.Context, l *layer, written string, at site) string

// gatherersFor returns how the files and the env files of a generator of a kind are gathered.
func (g *gatherer) gatherersFor(kind string) (files, envs gatherFunc) {
	if kind == "Secret" {
		return g.secretFile, g.secretEnvFile
	}
	return g.keyedFile, g.plainFile
}

func (g *gatherer) secretFile(ctx context.Context, l *layer, written string, at site) string {
	if key, name, hasKey := strings.Cut(written, "="); hasKey && key != "" && !strings.ContainsAny(name, "./=") {
		if _, err := l.space.Stat(path.Join(l.dir, name)); errors.Is(err, fs.ErrNotExist) {
			g.fail(at.fault("after the = comes a path, not a value", "the file for the key %s does not exist", key))
			return ""
		}
	}
	return g.keyedFile(ctx, l, written, at)
}

var envLine = regexp.MustCompile(`^(?:#|[\w.-]*(?:=|$))`)

func (g *gatherer) secretEnvFile(ctx context.Context, l *layer, written string, at site) string {
	loaded := g.load(ctx, l, written, at)
	if loaded == nil {
		return ""
	}
	for i, line := range strings.Split(string(manifest.Text(loaded.data)), "\n") {
		if !envLine.MatchString(strings.TrimSpace(line)) {
			g.fail(at.fault("a key has only letters, digits, -, _ and dots, and nothing comes before it",
				"line %d of %s is not written as key=value", i+1, loaded.name))
			return ""
		}
	}
	return g.addFile(l, written, at, loaded)
}
