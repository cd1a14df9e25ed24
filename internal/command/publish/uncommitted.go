package publish

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/garboard/garboard/internal/git/clone"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/lists"
)

// inputCheck compares a fleet's inputs with a commit. Its names are relative to the fleet's root.
type inputCheck struct {
	status *clone.Status
	// root is the fleet's folder on disk, and rootInWorkTree its path from the top of the work tree.
	root, rootInWorkTree string

	// deleted are the files, and emptySubmodules the submodules, that the commit has and the disk lacks.
	deleted, emptySubmodules []string
}

// uncommitted names the inputs that differ from a commit, each with its state.
func (p *publisher) uncommitted(head objects.Hash) ([]string, error) {
	rootInWorkTree, err := p.rootInWorkTree()
	if err != nil {
		return nil, err
	}
	status, err := p.clone.Status(head)
	if err != nil {
		return nil, err
	}
	check := &inputCheck{status: status, root: p.Root, rootInWorkTree: rootInWorkTree}

	var files, folders []string
	for _, name := range p.options.Inputs {
		if strings.HasSuffix(name, "/") {
			folders = append(folders, path.Clean(name))
		} else {
			files = append(files, path.Clean(name))
		}
	}
	if err := check.findMissing(folders); err != nil {
		return nil, err
	}

	var changes []string
	for _, name := range lists.SortedSet(check.emptySubmodules) {
		changes = append(changes, name+" (a submodule that is not checked out)")
	}
	for _, name := range lists.SortedSet(files, check.deleted) {
		state, err := status.Of(path.Join(rootInWorkTree, name))
		if err != nil {
			return nil, fmt.Errorf("%s cannot be compared with HEAD: %w", name, err)
		}
		if state != clone.Clean {
			changes = append(changes, fmt.Sprintf("%s (%s)", name, state))
		}
	}
	return changes, nil
}

// findMissing looks for what is gone from the folders that were searched.
// Such a file is not among the inputs, yet its absence changes the output.
func (c *inputCheck) findMissing(searched []string) error {
	top, err := c.committed(".")
	if err != nil {
		return err
	}
	for _, entry := range top {
		if strings.EqualFold(path.Ext(entry.Name), ".cue") && !entry.IsDir() {
			c.checkOnDisk(entry.Name, entry)
		}
	}

	// These two are among the inputs only if they exist.
	for _, folder := range append(searched, "clusters", "addons") {
		if err := c.searchFolder(folder); err != nil {
			return err
		}
	}
	return nil
}

func (c *inputCheck) committed(folder string) ([]objects.Entry, error) {
	return c.status.Committed(path.Join(c.rootInWorkTree, folder))
}

func (c *inputCheck) searchFolder(folder string) error {
	inWorkTree := path.Join(c.rootInWorkTree, folder)
	siblings, err := c.status.Committed(path.Dir(inWorkTree))
	if err != nil {
		return err
	}
	if entry := objects.Named(siblings, path.Base(inWorkTree)); entry.Mode == filemode.Submodule {
		c.checkOnDisk(folder, entry)
		return nil
	}

	entries, err := c.committed(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name)
		switch {
		case !entry.IsDir():
			c.checkOnDisk(name, entry)
		case !isHidden(name):
			if err := c.searchFolder(name); err != nil {
				return err
			}
		}
	}
	return nil
}

func isHidden(name string) bool { return strings.HasPrefix(path.Base(name), ".") }

// checkOnDisk notes a committed file or submodule that is missing.
func (c *inputCheck) checkOnDisk(name string, entry objects.Entry) {
	if isHidden(name) || path.Ext(name) == ".md" {
		return
	}
	onDisk := filepath.Join(c.root, filepath.FromSlash(name))
	if entry.Mode == filemode.Submodule {
		// Git leaves an empty folder in its place, which renders as nothing.
		if files, _ := os.ReadDir(onDisk); len(files) == 0 {
			c.emptySubmodules = append(c.emptySubmodules, name)
		}
		return
	}
	if _, err := os.Lstat(onDisk); err != nil {
		c.deleted = append(c.deleted, name)
	}
}

func isManifest(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}
