package workspace

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/garboard/garboard/compiler/model"
)

// Rewind has the user's files read as another revision has them. It must come before any read.
func (s *Space) Rewind(revision model.Revision) {
	if s.IsRewound() || len(revision) == 0 {
		return
	}
	files := &revisionFS{disk: s.files, boundary: s.boundary, present: fstest.MapFS{}, differs: map[string]bool{}}
	for onDisk, entry := range revision {
		inside, err := filepath.Rel(s.boundary, onDisk)
		if err != nil || !filepath.IsLocal(inside) {
			continue
		}
		name := filepath.ToSlash(inside)
		files.differs[name] = true
		if !entry.Absent {
			files.present[name] = &fstest.MapFile{Mode: entry.Type | 0o644, Data: entry.Data}
		}
	}
	s.files = files
}

// IsRewound reports whether the files are those of another revision.
func (s *Space) IsRewound() bool {
	_, isRewound := s.files.(*revisionFS)
	return isRewound
}

// OnDisk returns the absolute path of a name, with its symbolic links resolved if it exists.
func (s *Space) OnDisk(name string) string {
	resolved, err := s.evalSymlinks(path.Join(s.base, name))
	if err != nil {
		return filepath.Join(s.Root(), filepath.FromSlash(name))
	}
	return resolved
}

// evalSymlinks returns the absolute path that a path within the boundary leads to.
func (s *Space) evalSymlinks(name string) (string, error) {
	if files, ok := s.files.(*revisionFS); ok {
		return files.evalSymlinks(name)
	}
	// On Windows, resolving also corrects short names and case.
	if name == "." || runtime.GOOS == "windows" {
		return filepath.EvalSymlinks(filepath.Join(s.boundary, filepath.FromSlash(name)))
	}
	folder, err := s.resolveFolder(path.Dir(name))
	if err != nil {
		return "", err
	}
	resolved := filepath.Join(folder, path.Base(name))
	info, err := os.Lstat(resolved)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return filepath.EvalSymlinks(resolved)
	}
	return resolved, err
}

// resolveFolder is evalSymlinks, done once for each folder that exists.
func (s *Space) resolveFolder(name string) (string, error) {
	if resolved, isKnown := s.folders.Load(name); isKnown {
		return resolved.(string), nil
	}
	resolved, err := s.evalSymlinks(name)
	if err == nil {
		s.folders.Store(name, resolved)
	}
	return resolved, err
}

// revisionFS lays a revision over the disk. Its methods take names that are free of symbolic links.
type revisionFS struct {
	disk     fs.FS
	boundary string
	// differs has the paths at and below which present stands in for the disk.
	differs map[string]bool
	present fstest.MapFS
}

func (r *revisionFS) holder(name string) fs.FS {
	for above := name; ; above = path.Dir(above) {
		if r.differs[above] {
			return r.present
		}
		if above == path.Dir(above) {
			return r.disk
		}
	}
}

func (r *revisionFS) Open(name string) (fs.File, error) { return r.holder(name).Open(name) }

func (r *revisionFS) Stat(name string) (fs.FileInfo, error) { return fs.Stat(r.holder(name), name) }

func (r *revisionFS) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(r.holder(name), name)
	if _, isWhole := r.holder(name).(fstest.MapFS); isWhole || err != nil {
		return entries, err
	}
	differs := func(entry fs.DirEntry) bool { return r.differs[path.Join(name, entry.Name())] }
	entries = slices.DeleteFunc(entries, differs)
	others, _ := r.present.ReadDir(name) // it lacks a folder in which nothing differs
	for _, entry := range others {
		if differs(entry) {
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

func (r *revisionFS) evalSymlinks(name string) (string, error) {
	const maxLinks = 40
	resolved := "."
	steps := strings.Split(name, "/")
	for links := 0; len(steps) > 0; {
		next := path.Join(resolved, steps[0])
		steps = steps[1:]
		if !fs.ValidPath(next) {
			return "", ErrOutside
		}
		target, isLink := r.readLink(next)
		if !isLink {
			resolved = next
			continue
		}
		if links++; links > maxLinks {
			return "", UnreadableError("is a loop of symbolic links")
		}
		if filepath.IsAbs(target) {
			resolved = "."
			target, _ = filepath.Rel(r.boundary, target)
		}
		steps = append(strings.Split(filepath.ToSlash(target), "/"), steps...)
	}
	return filepath.Join(r.boundary, filepath.FromSlash(resolved)), nil
}

func (r *revisionFS) readLink(name string) (target string, isLink bool) {
	if _, differs := r.holder(name).(fstest.MapFS); !differs {
		target, err := os.Readlink(filepath.Join(r.boundary, filepath.FromSlash(name)))
		return target, err == nil
	}
	if file := r.present[name]; file != nil && file.Mode.Type() == fs.ModeSymlink {
		return string(file.Data), true
	}
	return "", false
}
