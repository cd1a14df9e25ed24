// Package workspace gives read-only access to a tree of files that no path or
// symbolic link can lead out of: the user's checkout, or a git commit.
package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/dirs"
)

// MaxFileSize is the limit on any one input file.
const MaxFileSize = 100 << 20

// ErrOutside is returned for a path or symbolic link that leaves the tree.
var ErrOutside = errors.New("leads outside the repository")

// Space is a confined tree of files. Names use slashes and are relative to its
// root. They may begin with "../" as long as they stay inside the boundary.
type Space struct {
	files fs.FS
	// base is the root's path within the boundary.
	base string
	// boundary is the folder on disk; empty for a remote space.
	boundary    string
	url, commit string
	reads       *readLog
	// substitutes is read in place of the files of these names.
	substitutes map[string][]byte
	// folders holds where each leads on disk, by its path within the boundary.
	folders sync.Map
}

// Open returns the space around a folder on disk. The boundary is the folder's
// git work tree or, without one, the folder itself.
func Open(root string) (*Space, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	root, err = filepath.EvalSymlinks(root)
	if err != nil {
		return nil, err
	}
	boundary, ok := dirs.FindUp(root, ".git")
	if !ok {
		boundary = root
	}
	base, err := filepath.Rel(boundary, root)
	if err != nil {
		return nil, err
	}
	return &Space{files: os.DirFS(boundary), base: filepath.ToSlash(base), boundary: boundary, reads: &readLog{}}, nil
}

// Remote returns the space of one git commit. files must itself refuse
// symbolic links that leave it.
func Remote(files fs.FS, url, commit string) *Space {
	return &Space{files: files, base: ".", url: url, commit: commit}
}

// Local reports whether the files are the user's own.
func (s *Space) Local() bool { return s.boundary != "" }

// Root returns the root folder on disk; empty for a remote space.
func (s *Space) Root() string {
	if !s.Local() {
		return ""
	}
	return filepath.Join(s.boundary, filepath.FromSlash(s.base))
}

// Base returns the root's path within the boundary: "." when they are one folder.
func (s *Space) Base() string { return s.base }

// URL returns the git repository of a remote space.
func (s *Space) URL() string { return s.url }

// Commit returns the commit of a remote space.
func (s *Space) Commit() string { return s.commit }

// Position returns a place in a file, or none if the file is not the user's.
func (s *Space) Position(name string, line, column int) model.Position {
	if !s.Local() {
		return model.Position{}
	}
	return model.Position{File: path.Clean(name), Line: line, Column: column}
}

// Substitute has some files that exist read with other content. It must come before any read.
func (s *Space) Substitute(files map[string][]byte) { s.substitutes = files }

// ReadFile returns a file's bytes.
func (s *Space) ReadFile(name string) ([]byte, error) {
	data, err := s.readFile(name)
	s.reads.file(name, data, err)
	return data, s.describe(name, err)
}

func (s *Space) readFile(name string) ([]byte, error) {
	resolved, info, err := s.stat(name)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, UnreadableError("is a folder, not a file")
	case !info.Mode().IsRegular():
		return nil, UnreadableError("is not a regular file")
	case info.Size() > MaxFileSize:
		return nil, UnreadableError(fmt.Sprintf("is larger than the limit of %d MiB", MaxFileSize>>20))
	}
	if data, ok := s.substitutes[path.Clean(name)]; ok {
		return data, nil
	}
	return fs.ReadFile(s.files, resolved)
}

// ReadDir lists a folder, sorted by name. An entry may be a symbolic link: Stat follows it.
func (s *Space) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := s.readDir(name)
	s.reads.folder(name, entries, err)
	return entries, s.describe(name, err)
}

func (s *Space) readDir(name string) ([]fs.DirEntry, error) {
	resolved, info, err := s.stat(name)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, UnreadableError("is a file, not a folder")
	}
	return fs.ReadDir(s.files, resolved)
}

// FilesEndingIn names the entries of a folder that have an extension, in any
// case. Unlike ReadDir, it does not record the other entries as inputs.
func (s *Space) FilesEndingIn(folder, extension string) ([]string, error) {
	names, err := s.filesEndingIn(folder, extension)
	s.reads.names(path.Join(folder, "*"+extension), Extension, names, err)
	return names, s.describe(folder, err)
}

// NestedFilesEndingIn is FilesEndingIn for each folder of the root that can be read and is not hidden.
func (s *Space) NestedFilesEndingIn(extension string) []string {
	folders, err := s.readDir(".")
	var names []string
	for _, folder := range folders {
		if folder.IsDir() && !strings.HasPrefix(folder.Name(), ".") {
			found, _ := s.filesEndingIn(folder.Name(), extension)
			names = append(names, found...)
		}
	}
	s.reads.names("*/*"+extension, Nested, names, err)
	return names
}

func (s *Space) filesEndingIn(folder, extension string) ([]string, error) {
	entries, err := s.readDir(folder)
	var names []string
	for _, entry := range entries {
		if strings.EqualFold(path.Ext(entry.Name()), extension) && !entry.IsDir() {
			names = append(names, path.Join(folder, entry.Name()))
		}
	}
	return names, err
}

// Stat describes a file or folder, following symbolic links. Use only its kind:
// sizes and times are not among the recorded inputs.
func (s *Space) Stat(name string) (fs.FileInfo, error) {
	_, info, err := s.stat(name)
	s.reads.kind(name, info, err)
	return info, s.describe(name, err)
}

// stat also returns the path within the boundary, with the symbolic links of a local space resolved.
func (s *Space) stat(name string) (string, fs.FileInfo, error) {
	resolved := path.Join(s.base, name)
	if path.IsAbs(name) || filepath.VolumeName(name) != "" || !fs.ValidPath(resolved) {
		return "", nil, ErrOutside
	}
	if s.Local() {
		target, err := s.evalSymlinks(resolved)
		if err != nil {
			return "", nil, err
		}
		inside, err := filepath.Rel(s.boundary, target)
		resolved = filepath.ToSlash(inside)
		if err != nil || !fs.ValidPath(resolved) {
			return "", nil, ErrOutside
		}
	}
	// A checkout's .git folder can hold the token that CI cloned it with.
	if strings.Contains("/"+strings.ToLower(resolved)+"/", "/.git/") {
		return "", nil, ErrOutside
	}
	info, err := fs.Stat(s.files, resolved)
	return resolved, info, err
}
