package source

import (
	"bytes"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/garboard/garboard/compiler/internal/workspace"
)

var errSubmodule = workspace.UnreadableError("is in a git submodule, and submodules are not fetched")

// lookUp finds a name, following the symbolic links that stay inside the commit.
func (s *snapshot) lookUp(name string) (object.TreeEntry, error) {
	const maxLinks = 40
	trail := []object.TreeEntry{{Name: ".", Mode: filemode.Dir, Hash: s.commit.TreeHash}}
	steps := strings.Split(name, "/")
	links := 0
	for len(steps) > 0 {
		here := trail[len(trail)-1]
		step := steps[0]
		steps = steps[1:]
		switch {
		case here.Mode == filemode.Submodule:
			return here, errSubmodule
		case here.Mode != filemode.Dir:
			return here, fs.ErrNotExist
		case step == "" || step == ".":
			continue
		case step == ".." && len(trail) == 1:
			return here, workspace.ErrOutside
		case step == "..":
			trail = trail[:len(trail)-1]
			continue
		}

		entries, err := s.tree(here.Hash)
		if err != nil {
			return here, err
		}
		entry, ok := entries[step]
		if !ok {
			return here, fs.ErrNotExist
		}
		if entry.Mode != filemode.Symlink {
			trail = append(trail, entry)
			continue
		}

		links++
		target, err := s.blob(entry.Hash)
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
func (s *snapshot) Open(name string) (fs.File, error) {
	entry, err := s.lookUp(name)
	var data []byte
	if err == nil && entry.Mode.IsFile() {
		data, err = s.blob(entry.Hash)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return gitFile{bytes.NewReader(data), gitInfo{path.Base(name), entry.Mode, int64(len(data))}}, nil
}

// ReadDir implements fs.ReadDirFS. A submodule is an empty folder, as in a plain clone.
func (s *snapshot) ReadDir(name string) ([]fs.DirEntry, error) {
	dir, err := s.lookUp(name)
	var entries map[string]object.TreeEntry
	if err == nil && dir.Mode != filemode.Submodule {
		entries, err = s.tree(dir.Hash)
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
