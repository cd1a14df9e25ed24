package objects

import (
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Change is a file that differs between two trees. A zero hash marks the side that lacks it.
type Change struct {
	Path     string
	Old, New Hash
}

// Changes returns the files that differ, sorted by path. It enters only the folders that differ.
func Changes(store Store, before, after Hash) ([]Change, error) {
	changes, err := appendChanges(nil, store, "", before, after)
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, err
}

func appendChanges(changes []Change, store Store, prefix string, before, after Hash) ([]Change, error) {
	if before == after {
		return changes, nil
	}
	pairs := map[string][2]Entry{}
	for side, tree := range []Hash{before, after} {
		entries, err := ReadTree(store, tree)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			pair := pairs[entry.Name]
			pair[side] = entry
			pairs[entry.Name] = pair
		}
	}
	for name, pair := range pairs {
		was, is := pair[0], pair[1]
		if was.blob() != is.blob() {
			changes = append(changes, Change{prefix + name, was.blob(), is.blob()})
		}
		var err error
		changes, err = appendChanges(changes, store, prefix+name+"/", was.Folder(), is.Folder())
		if err != nil {
			return nil, err
		}
	}
	return changes, nil
}

func (e Entry) blob() Hash {
	if e.IsDir() || e.Mode == filemode.Submodule {
		return Hash{}
	}
	return e.Hash
}

// Beyond returns the objects of a tree that none of the known trees has, each once.
func (d *Draft) Beyond(tree Hash, known ...Hash) (Memory, error) {
	seen := map[Hash]bool{}
	for _, root := range known {
		if err := d.visit(root, seen); err != nil {
			return nil, err
		}
	}
	fresh := Memory{}
	return fresh, d.collect(Entry{Mode: filemode.Dir, Hash: tree}, seen, fresh)
}

func (d *Draft) visit(tree Hash, seen map[Hash]bool) error {
	if seen[tree] {
		return nil
	}
	seen[tree] = true
	entries, err := ReadTree(d, tree)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			seen[entry.Hash] = true
		} else if err := d.visit(entry.Hash, seen); err != nil {
			return err
		}
	}
	return nil
}

func (d *Draft) collect(entry Entry, seen map[Hash]bool, fresh Memory) error {
	if seen[entry.Hash] || entry.Mode == filemode.Submodule {
		return nil
	}
	seen[entry.Hash] = true
	object, err := d.Read(entry.Hash)
	if err != nil {
		return err
	}
	fresh[entry.Hash] = object
	children, err := ReadTree(d, entry.Folder())
	if err != nil {
		return err
	}
	for _, child := range children {
		if err := d.collect(child, seen, fresh); err != nil {
			return err
		}
	}
	return nil
}
