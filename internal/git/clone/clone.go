// Package clone reads the user's git repository and adds commits to it.
//
// It uses go-git's file formats but not its Repository, which cannot open a
// sparse checkout, misses some packs and alternates, and updates a ref in place
// and without the lock that git takes.
package clone

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/format/config"
)

// ErrNone is returned for a folder that is in no git work tree.
var ErrNone = errors.New("the fleet is not in a git repository")

// Clone is a work tree with its repository.
type Clone struct {
	*WorkTree
	*database
}

// Open returns the clone that holds a folder.
func Open(dir string) (*Clone, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	top, found := FindTop(dir)
	if !found {
		return nil, ErrNone
	}

	tree := ReadWorkTree(top)
	if !exists(filepath.Join(tree.gitDir, "HEAD")) {
		return nil, errors.New("the checkout's .git does not lead to a git repository")
	}
	if err := tree.checkFormat(); err != nil {
		return nil, err
	}
	return &Clone{tree, openDatabase(filepath.Join(tree.commonDir, "objects"))}, nil
}

// checkFormat refuses the formats of objects and refs that this package cannot read.
func (w *WorkTree) checkFormat() error {
	extensions := []struct{ name, supported string }{{"objectFormat", "sha1"}, {"refStorage", "files"}}
	for _, extension := range extensions {
		value := w.config.Section("extensions").Option(extension.name)
		if value != "" && value != extension.supported {
			return fmt.Errorf("garboard cannot read a git repository with extensions.%s = %s", extension.name, value)
		}
	}
	return nil
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Shallow reports whether the clone's history is cut short.
func (c *Clone) Shallow() bool { return exists(filepath.Join(c.commonDir, "shallow")) }

// Partial reports whether the clone may have a commit without its files.
func (c *Clone) Partial() bool {
	isPromisor := func(remote *config.Subsection) bool { return remote.Option("promisor") == "true" }
	return c.config.Section("extensions").HasOption("partialClone") ||
		slices.ContainsFunc(c.config.Section("remote").Subsections, isPromisor)
}

// CheckedOut reports whether any work tree of the repository is on a branch.
func (c *Clone) CheckedOut(branch string) bool {
	var folders []string
	if c.config.Section("core").Option("bare") != "true" {
		folders = append(folders, c.commonDir)
	}
	linked, _ := os.ReadDir(filepath.Join(c.commonDir, "worktrees"))
	for _, entry := range linked {
		folders = append(folders, filepath.Join(c.commonDir, "worktrees", entry.Name()))
	}
	return slices.ContainsFunc(folders, func(gitDir string) bool { return readHead(gitDir) == branch })
}
