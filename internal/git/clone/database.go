package clone

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/objfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"

	"github.com/garboard/garboard/internal/git/objects"
)

// database is a repository's objects, loose and packed.
type database struct {
	// folders are the repository's own, then its alternates.
	folders []string
	packs   map[string]*packfile.Packfile
}

func openDatabase(folder string) *database {
	const maxAlternates = 32 // they may form a cycle
	folders := []string{folder}
	for i := 0; i < len(folders) && i < maxAlternates; i++ {
		text, _ := os.ReadFile(filepath.Join(folders[i], "info", "alternates"))
		for line := range strings.Lines(string(text)) {
			line = strings.TrimSpace(line)
			if line != "" && line[0] != '#' {
				folders = append(folders, resolve(folders[i], line))
			}
		}
	}
	return &database{folders: folders, packs: map[string]*packfile.Packfile{}}
}

// ObjectFolder returns the folder of the repository's own objects.
func (d *database) ObjectFolder() string { return d.folders[0] }

// Close releases the open packs.
func (d *database) Close() {
	for _, pack := range d.packs {
		pack.Close()
	}
}

// Read returns an object. Another process may have added or repacked it since the last read.
func (d *database) Read(hash objects.Hash) (objects.Object, error) {
	object, err := d.read(hash)
	if errors.Is(err, objects.ErrMissing) && d.openNewPacks() {
		object, err = d.read(hash)
	}
	if err != nil && !errors.Is(err, objects.ErrMissing) {
		return object, fmt.Errorf("git object %s cannot be read: %w", objects.Short(hash), withoutPath(err))
	}
	return object, err
}

func (d *database) read(hash objects.Hash) (objects.Object, error) {
	if pack := d.packWith(hash); pack != nil {
		encoded, err := pack.Get(hash)
		if err != nil {
			return objects.Object{}, err
		}
		return objects.Decode(encoded)
	}
	for _, folder := range d.folders {
		if object, err := readLoose(loosePath(folder, hash)); !errors.Is(err, fs.ErrNotExist) {
			return object, err
		}
	}
	return objects.Object{}, objects.ErrMissing
}

func (d *database) packWith(hash objects.Hash) *packfile.Packfile {
	for _, pack := range d.packs {
		if found, _ := pack.Contains(hash); found {
			return pack
		}
	}
	return nil
}

func (d *database) has(hash objects.Hash) bool {
	return d.packWith(hash) != nil || exists(loosePath(d.folders[0], hash))
}

func loosePath(folder string, hash objects.Hash) string {
	name := hash.String()
	return filepath.Join(folder, name[:2], name[2:])
}

func readLoose(path string) (objects.Object, error) {
	file, err := os.Open(path)
	if err != nil {
		return objects.Object{}, err
	}
	defer file.Close()
	reader, err := objfile.NewReader(file)
	if err != nil {
		return objects.Object{}, err
	}
	defer reader.Close()
	kind, _, err := reader.Header()
	if err != nil {
		return objects.Object{}, err
	}
	data, err := io.ReadAll(reader)
	return objects.Object{Type: kind, Data: data}, err
}

// openNewPacks reports whether it found any. Like git, it passes over a pack
// that is half written or half removed.
func (d *database) openNewPacks() (found bool) {
	for _, folder := range d.folders {
		entries, _ := os.ReadDir(filepath.Join(folder, "pack"))
		for _, entry := range entries {
			base, isIndex := strings.CutSuffix(filepath.Join(folder, "pack", entry.Name()), ".idx")
			if !isIndex || d.packs[base] != nil {
				continue
			}
			if pack, err := openPack(base); err == nil {
				d.packs[base] = pack
				found = true
			}
		}
	}
	return found
}

func openPack(base string) (*packfile.Packfile, error) {
	indexFile, err := os.Open(base + ".idx")
	if err != nil {
		return nil, err
	}
	defer indexFile.Close()
	index := idxfile.NewMemoryIndex()
	if err := idxfile.NewDecoder(bufio.NewReader(indexFile)).Decode(index); err != nil {
		return nil, err
	}
	file, err := osfs.Default.Open(base + ".pack")
	if err != nil {
		return nil, err
	}
	return packfile.NewPackfile(index, nil, file, 0), nil
}

// withPrefix returns the objects whose names begin with two or more hex digits.
func (d *database) withPrefix(prefix string) []string {
	var names []string
	for _, folder := range d.folders {
		entries, _ := os.ReadDir(filepath.Join(folder, prefix[:2]))
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), prefix[2:]) {
				names = append(names, prefix[:2]+entry.Name())
			}
		}
	}
	d.openNewPacks()
	for _, pack := range d.packs {
		entries, err := pack.Entries()
		if err != nil {
			continue
		}
		for entry, err := entries.Next(); err == nil; entry, err = entries.Next() {
			if name := entry.Hash.String(); strings.HasPrefix(name, prefix) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// withoutPath drops the path of this machine from a file system error.
func withoutPath(err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return cause.Err
	}
	if cause, ok := errors.AsType[*os.LinkError](err); ok {
		return cause.Err
	}
	return err
}
