package objects

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Entry is one name in a tree. With a zero Hash it stands for an absent one.
type Entry struct {
	Name string
	Mode filemode.FileMode
	Hash Hash
}

// IsDir reports whether the entry is a folder.
func (e Entry) IsDir() bool { return e.Mode == filemode.Dir }

// Exists reports whether there is such an entry.
func (e Entry) Exists() bool { return !e.Hash.IsZero() }

// Folder returns the entry's tree, or the empty one if it is not a folder.
func (e Entry) Folder() Hash {
	if !e.IsDir() {
		return Hash{}
	}
	return e.Hash
}

func (e Entry) sortKey() string {
	if e.IsDir() {
		return e.Name + "/"
	}
	return e.Name
}

// ReadTree lists a folder.
func ReadTree(store Store, tree Hash) ([]Entry, error) {
	if tree.IsZero() {
		return nil, nil
	}
	object, err := store.Read(tree)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for rest := object.Data; len(rest) > 0; rest = rest[len(tree):] {
		var label []byte
		label, rest, _ = bytes.Cut(rest, []byte{0})
		digits, name, _ := strings.Cut(string(label), " ")
		mode, err := strconv.ParseUint(digits, 8, 32)
		if err != nil || len(rest) < len(tree) {
			return nil, fmt.Errorf("git tree %s is damaged", Short(tree))
		}
		entries = append(entries, Entry{name, filemode.FileMode(mode), Hash(rest[:len(tree)])})
	}
	return entries, nil
}

// Find returns the entry at a slash path; "" is the tree itself.
func Find(store Store, tree Hash, path string) (Entry, error) {
	found := Entry{Mode: filemode.Dir, Hash: tree}
	if path == "" {
		return found, nil
	}
	for name := range strings.SplitSeq(path, "/") {
		entries, err := ReadTree(store, found.Folder())
		if err != nil {
			return Entry{}, err
		}
		found = Named(entries, name)
	}
	return found, nil
}

// Named returns the entry of that name, or an absent one.
func Named(entries []Entry, name string) Entry {
	for _, entry := range entries {
		if entry.Name == name {
			return entry
		}
	}
	return Entry{Name: name}
}

// AddTree builds a folder of the entries that exist. Git has no empty folders.
func (d *Draft) AddTree(entries []Entry) Hash {
	entries = slices.DeleteFunc(slices.Clone(entries), func(entry Entry) bool { return !entry.Exists() })
	if len(entries) == 0 {
		return Hash{}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.sortKey(), b.sortKey()) })
	var data []byte
	for _, entry := range entries {
		data = append(strconv.AppendUint(data, uint64(entry.Mode), 8), ' ')
		data = append(append(data, entry.Name...), 0)
		data = append(data, entry.Hash[:]...)
	}
	return d.Built.Add(Object{plumbing.TreeObject, data})
}

// Put returns a tree in which entries replace those of the same names in the
// folder at a slash path. An absent entry removes its name.
func (d *Draft) Put(tree Hash, folder string, entries ...Entry) (Hash, error) {
	present, err := ReadTree(d, tree)
	if err != nil {
		return Hash{}, err
	}
	if folder != "" {
		name, rest, _ := strings.Cut(folder, "/")
		inner, err := d.Put(Named(present, name).Folder(), rest, entries...)
		if err != nil {
			return Hash{}, err
		}
		entries = []Entry{{name, filemode.Dir, inner}}
	}
	present = slices.DeleteFunc(present, func(old Entry) bool {
		return slices.ContainsFunc(entries, func(entry Entry) bool { return entry.Name == old.Name })
	})
	return d.AddTree(append(present, entries...)), nil
}
