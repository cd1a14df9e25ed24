package diff

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/tree"
)

// patch collects changes to a tree and makes them at once, so that each folder is built once however many it has.
type patch struct {
	draft *objects.Draft
	base  *hydrated.Tree
	// entries maps paths to what they become. An absent entry removes its path.
	entries map[string]objects.Entry
	// indexes holds what the indexes that have been rewritten list.
	indexes map[string][]string
}

func newPatch(draft *objects.Draft, base *hydrated.Tree) *patch {
	return &patch{draft: draft, base: base, entries: map[string]objects.Entry{}, indexes: map[string][]string{}}
}

// copyFrom makes a file or folder what it is in another tree, or removes it if that lacks it.
func (p *patch) copyFrom(other *hydrated.Tree, path string) { p.entries[path] = other.Entry(path) }

func (p *patch) remove(path string) { p.entries[path] = objects.Entry{} }

func (p *patch) write(path string, data []byte) {
	p.entries[path] = objects.Entry{Mode: filemode.Regular, Hash: p.draft.Built.Add(objects.Blob(data))}
}

// reindex brings a folder's index up to date with the files that the patch has added to it and removed from it.
func (p *patch) reindex(folder string, added, removed []string) {
	path := folder + "/" + tree.Index
	names, reindexed := p.indexes[path]
	if index := p.base.File(path); index != nil && !reindexed {
		names = manifest.Strings(index.Body, "resources")
	}
	names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(removed, name) })
	p.indexes[path] = lists.SortedSet(names, added)
	p.write(path, tree.IndexText(p.indexes[path]))
}

// apply returns the patched tree.
func (p *patch) apply() (*hydrated.Tree, error) {
	root, err := p.applyBelow(p.base.Root, p.entries)
	return p.base.Tree(root), cmp.Or(p.base.Err(), err)
}

// applyBelow takes entries by their paths from a folder. One inside a folder that is itself replaced goes on top.
func (p *patch) applyBelow(folder objects.Hash, entries map[string]objects.Entry) (objects.Hash, error) {
	present, err := objects.ReadTree(p.draft, folder)
	if err != nil {
		return objects.Hash{}, err
	}
	byName := map[string]objects.Entry{}
	for _, entry := range present {
		byName[entry.Name] = entry
	}

	deeper := map[string]map[string]objects.Entry{}
	for path, entry := range entries {
		name, rest, nested := strings.Cut(path, "/")
		if !nested {
			entry.Name = name
			byName[name] = entry
			continue
		}
		if deeper[name] == nil {
			deeper[name] = map[string]objects.Entry{}
		}
		deeper[name][rest] = entry
	}

	for name, inner := range deeper {
		hash, err := p.applyBelow(byName[name].Folder(), inner)
		if err != nil {
			return objects.Hash{}, err
		}
		byName[name] = objects.Entry{Name: name, Mode: filemode.Dir, Hash: hash}
	}
	return p.draft.AddTree(slices.Collect(maps.Values(byName))), nil
}
