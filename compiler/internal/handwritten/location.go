package handwritten

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/internal/dirs"
	"github.com/garboard/garboard/internal/suggest"
)

// location is a file or folder: of the user's, or of a commit that was fetched.
type location struct {
	space *workspace.Space
	name  string
}

func (l location) join(name string) location { return location{l.space, path.Join(l.name, name)} }

func (l location) exists() bool {
	_, err := l.space.Stat(l.name)
	return err == nil
}

// below returns the path from a folder to a name that was found in it.
func (l location) below(name string) string { return dirs.Trim(name, l.name) }

// pathTo returns the path from a folder to any name in its space.
func (l location) pathTo(name string) string {
	base := path.Join("/", l.space.Base())
	return relative(path.Join(base, l.name), path.Join(base, name))
}

// names returns those of a folder's files and folders.
func (l location) names() (names []string) {
	entries, _ := l.space.ReadDir(l.name)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// suggest returns a hint if fixing typos in the steps of a missing path gives one that exists.
func (l location) suggest(name string) string {
	steps := strings.Split(path.Clean(name), "/")
	for i, step := range steps {
		names := l.join(path.Join(steps[:i]...)).names()
		if closest, near := suggest.Closest(step, names); near && !slices.Contains(names, step) {
			steps[i] = closest
		}
	}
	if meant := path.Join(steps...); l.join(meant).exists() {
		return fmt.Sprintf("did you mean %q?", meant)
	}
	return ""
}
