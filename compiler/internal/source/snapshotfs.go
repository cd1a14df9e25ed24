package source

import (
	"bytes"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/garboard/garboard/compiler/internal/workspace"
)

// checkout is a commit with the address of its repository.
type checkout struct {
	*snapshot
	from address
}

// gitFS is the fs.FS of a commit with its submodules. It is safe for concurrent use.
type gitFS struct {
	top checkout
	// submodule fetches one. That happens only when it is entered, as most have nothing to do with the manifests.
	submodule func(parent checkout, name string, commit plumbing.Hash) (*checkout, error)
}

// place is an entry, with the repository that holds it and its path there.
type place struct {
	object.TreeEntry
	in   checkout
	path string
}

func topOf(repository checkout) place {
	return place{object.TreeEntry{Mode: filemode.Dir, Hash: repository.commit.TreeHash}, repository, "."}
}

// enter lists a folder or a submodule. It returns the place that the entries are in.
func (g gitFS) enter(folder place) (place, map[string]object.TreeEntry, error) {
	if folder.Mode == filemode.Submodule {
		inner, err := g.submodule(folder.in, folder.path, folder.Hash)
		if inner == nil {
			return folder, nil, err
		}
		folder = topOf(*inner)
	}
	entries, err := folder.in.tree(folder.Hash)
	return folder, entries, err
}

// lookUp finds a name, following the symbolic links that stay inside the commit.
func (g gitFS) lookUp(name string) (place, error) {
	const maxLinks = 40
	trail := []place{topOf(g.top)}
	steps := strings.Split(name, "/")
	links := 0
	for len(steps) > 0 {
		here := trail[len(trail)-1]
		step := steps[0]
		steps = steps[1:]
		switch {
		case here.Mode != filemode.Dir && here.Mode != filemode.Submodule:
			return here, fs.ErrNotExist
		case step == "" || step == ".":
			continue
		case step == ".." && len(trail) == 1:
			return here, workspace.ErrOutside
		case step == "..":
			trail = trail[:len(trail)-1]
			continue
		}

		here, entries, err := g.enter(here)
		if err != nil {
			return here, err
		}
		entry, ok := entries[step]
		if !ok {
			return here, fs.ErrNotExist
		}
		if entry.Mode != filemode.Symlink {
			trail = append(trail, place{entry, here.in, path.Join(here.path, step)})
			continue
		}

		links++
		target, err := here.in.blob(entry.Hash)
		switch {
		case err != nil:
			return here, err
		case links > maxLinks:
			return here, workspace.UnreadableError("is a loop of symbolic links")
		case path.IsAbs(string(target)):
			return here, workspace.ErrOutside
		}
		steps = append(strings.Split(string(target), "/"), steps...)
	}
	return trail[len(trail)-1], nil
}

// Open implements fs.FS.
func (g gitFS) Open(name string) (fs.File, error) {
	entry, err := g.lookUp(name)
	var data []byte
	if err == nil && entry.Mode.IsFile() {
		data, err = entry.in.blob(entry.Hash)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return gitFile{bytes.NewReader(data), gitInfo{path.Base(name), entry.Mode, int64(len(data))}}, nil
}

// ReadDir implements fs.ReadDirFS.
func (g gitFS) ReadDir(name string) ([]fs.DirEntry, error) {
	dir, err := g.lookUp(name)
	var entries map[string]object.TreeEntry
	if err == nil {
		_, entries, err = g.enter(dir)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "readdir", Path: name, Err: err}
	}
	var listing []fs.DirEntry
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		// git itself refuses to check out such names.
		if name != "." && name != ".." && !strings.Contains(name, "/") {
			listing = append(listing, fs.FileInfoToDirEntry(gitInfo{name: name, mode: entries[name].Mode}))
		}
	}
	return listing, nil
}

type gitFile struct {
	*bytes.Reader
	info gitInfo
}

func (f gitFile) Stat() (fs.FileInfo, error) { return f.info, nil }
func (gitFile) Close() error                 { return nil }

type gitInfo struct {
	name string
	mode filemode.FileMode
	size int64
}

func (i gitInfo) Name() string     { return i.name }
func (i gitInfo) Size() int64      { return i.size }
func (i gitInfo) IsDir() bool      { return i.Mode().IsDir() }
func (gitInfo) ModTime() time.Time { return time.Time{} }
func (gitInfo) Sys() any           { return nil }

func (i gitInfo) Mode() fs.FileMode {
	mode, err := i.mode.ToOSFileMode()
	if err != nil {
		return fs.ModeIrregular
	}
	return mode
}
