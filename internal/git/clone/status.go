package clone

import (
	"bufio"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/index"

	"github.com/garboard/garboard/internal/git/objects"
)

// State is how a file on disk stands to a commit.
type State string

// A file that neither side has is Clean.
const (
	Clean     State = ""
	Modified  State = "modified"
	Untracked State = "untracked"
	Deleted   State = "deleted"
)

// Status compares files of the work tree with a commit. It looks only at those
// it is asked about, so the size of the repository does not matter. Names are
// slash paths from the top of the work tree.
type Status struct {
	clone   *Clone
	folders map[string][]objects.Entry
	index   func() *index.Index
}

// Status returns the comparison with a commit.
func (c *Clone) Status(commit objects.Hash) (*Status, error) {
	head, err := objects.ReadCommit(c, commit)
	if err != nil {
		return nil, err
	}
	top, err := objects.ReadTree(c, head.TreeHash)
	return &Status{c, map[string][]objects.Entry{".": top}, sync.OnceValue(c.readIndex)}, err
}

// Committed lists a folder as the commit has it.
func (s *Status) Committed(folder string) ([]objects.Entry, error) {
	if entries, ok := s.folders[folder]; ok {
		return entries, nil
	}
	entry, err := s.entry(folder)
	if err != nil {
		return nil, err
	}
	s.folders[folder], err = objects.ReadTree(s.clone, entry.Folder())
	return s.folders[folder], err
}

func (s *Status) entry(name string) (objects.Entry, error) {
	siblings, err := s.Committed(path.Dir(name))
	return objects.Named(siblings, path.Base(name)), err
}

func (s *Status) onDisk(name string) string {
	return filepath.Join(s.clone.Top, filepath.FromSlash(name))
}

// Of returns the state of one file, following symbolic links and submodules.
func (s *Status) Of(name string) (State, error) {
	steps := strings.Split(name, "/")
	var entry objects.Entry
	for i := range steps {
		at := path.Join(steps[:i+1]...)
		rest := path.Join(steps[i+1:]...)
		var err error
		entry, err = s.entry(at)
		if err != nil {
			return Clean, err
		}
		if entry.Mode == filemode.Submodule && rest != "" {
			return s.inSubmodule(at, entry.Hash, rest)
		}
		if entry.Mode != filemode.Symlink {
			continue
		}
		if target, err := os.Readlink(s.onDisk(at)); err == nil {
			return s.behindLink(name, entry, target)
		}
	}
	return s.compare(name, entry)
}

func (s *Status) inSubmodule(folder string, commit objects.Hash, name string) (State, error) {
	inner, err := Open(s.onDisk(folder))
	if err != nil {
		return Clean, err
	}
	defer inner.Close()
	status, err := inner.Status(commit)
	if errors.Is(err, objects.ErrMissing) {
		return Modified, nil
	}
	if err != nil {
		return Clean, err
	}
	return status.Of(name)
}

func (s *Status) behindLink(name string, link objects.Entry, target string) (State, error) {
	if objects.Blob([]byte(filepath.ToSlash(target))).Hash() != link.Hash {
		return Modified, nil
	}
	resolved, err := filepath.EvalSymlinks(s.onDisk(name))
	if errors.Is(err, fs.ErrNotExist) {
		return Clean, nil
	}
	if err == nil {
		resolved, err = filepath.Rel(s.clone.Top, resolved)
	}
	if err != nil {
		return Clean, withoutPath(err)
	}
	if !filepath.IsLocal(resolved) {
		return Untracked, nil
	}
	return s.Of(filepath.ToSlash(resolved))
}

func (s *Status) compare(name string, entry objects.Entry) (State, error) {
	info, err := os.Stat(s.onDisk(name))
	switch {
	case err != nil && entry.Exists():
		return Deleted, nil
	case err != nil || info.IsDir():
		return Clean, nil //nolint:nilerr // neither side has such a file
	case !entry.Exists():
		return Untracked, nil
	}
	data, err := os.ReadFile(s.onDisk(name))
	if err != nil {
		return Clean, withoutPath(err)
	}
	if isBlob(data, entry.Hash) {
		return Clean, nil
	}
	if staged, _ := s.index().Entry(name); s.asCheckedOut(staged, entry.Hash, info) {
		return Clean, nil
	}
	return Modified, nil
}

// asCheckedOut reports whether the index shows a file untouched since git wrote
// it. That settles the files that a filter, such as LFS or git-crypt, rewrites.
func (s *Status) asCheckedOut(entry *index.Entry, committed objects.Hash, info fs.FileInfo) bool {
	if entry == nil || entry.Hash != committed {
		return false
	}
	if int64(entry.Size) != info.Size() || !entry.ModifiedAt.Equal(info.ModTime()) {
		return false
	}
	// An edit in the very tick in which the index was written would not show.
	written, err := os.Stat(filepath.Join(s.clone.gitDir, "index"))
	return err == nil && written.ModTime().After(info.ModTime())
}

// readIndex returns as much of the index as go-git can read.
func (c *Clone) readIndex() *index.Index {
	staged := &index.Index{}
	if file, err := os.Open(filepath.Join(c.gitDir, "index")); err == nil {
		defer file.Close()
		_ = index.NewDecoder(bufio.NewReader(file)).Decode(staged)
	}
	return staged
}
