package clone

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
	"github.com/go-git/go-git/v5/plumbing/format/index"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/manifest"
)

// Revision returns what a git tree has in place of a folder on disk. It leaves out what git ignores, such as
// downloaded subcharts, so that both have that.
func Revision(store objects.Store, tree objects.Hash, folder string) (model.Revision, error) {
	revision := model.Revision{}
	return revision, newRewinder(store, folder, revision).folder(".", tree, nil)
}

// rewinder compares one repository's tree with the disk. Names are slash paths from top.
type rewinder struct {
	store    objects.Store
	top      string
	revision model.Revision
	status   *Status
	// tracked is the index, and trackedFolders has the folders of its files.
	tracked        map[string]*index.Entry
	trackedFolders map[string]bool
}

func newRewinder(store objects.Store, top string, revision model.Revision) *rewinder {
	r := &rewinder{store: store, top: top, revision: revision}
	r.status = &Status{clone: &Clone{WorkTree: ReadWorkTree(top)}}
	r.tracked = map[string]*index.Entry{}
	r.trackedFolders = map[string]bool{}
	for _, entry := range r.status.clone.readIndex().Entries {
		r.tracked[entry.Name] = entry
		for folder := path.Dir(entry.Name); !r.trackedFolders[folder]; folder = path.Dir(folder) {
			r.trackedFolders[folder] = true
		}
	}
	return r
}

// folder compares a folder that both sides have.
func (r *rewinder) folder(name string, tree objects.Hash, ignored []gitignore.Pattern) error {
	entries, err := objects.ReadTree(r.store, tree)
	if err != nil {
		return err
	}
	ignored = slices.Concat(ignored, r.ignoredIn(name))
	inTree := map[string]bool{".git": true}
	for _, entry := range entries {
		if !filepath.IsLocal(entry.Name) || inTree[entry.Name] {
			continue
		}
		inTree[entry.Name] = true
		if err := r.entry(path.Join(name, entry.Name), entry, ignored); err != nil {
			return err
		}
	}

	// A folder that cannot be listed is reported by whatever needs it.
	onDisk, _ := os.ReadDir(r.status.onDisk(name))
	for _, each := range onDisk {
		added := path.Join(name, each.Name())
		if inTree[each.Name()] {
			continue
		}
		isTracked := r.tracked[added] != nil || r.trackedFolders[added]
		if isTracked || !gitignore.NewMatcher(ignored).Match(strings.Split(added, "/"), each.IsDir()) {
			r.revision[r.status.onDisk(added)] = model.RevisionEntry{Absent: true}
		}
	}
	return nil
}

func (r *rewinder) ignoredIn(folder string) []gitignore.Pattern {
	var domain []string
	if folder != "." {
		domain = strings.Split(folder, "/")
	}
	text, _ := os.ReadFile(r.status.onDisk(path.Join(folder, ".gitignore")))
	var patterns []gitignore.Pattern
	for line := range strings.Lines(string(manifest.Text(text))) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			patterns = append(patterns, gitignore.ParsePattern(line, domain))
		}
	}
	return patterns
}

func (r *rewinder) entry(name string, entry objects.Entry, ignored []gitignore.Pattern) error {
	info, err := os.Lstat(r.status.onDisk(name))
	switch {
	case err != nil:
	case entry.Mode == filemode.Submodule && info.IsDir():
		return r.submodule(name, entry.Hash)
	case entry.IsDir() && info.IsDir():
		return r.folder(name, entry.Hash, ignored)
	case !entry.IsDir() && r.isSame(name, entry, info):
		return nil
	}
	return r.add(name, entry)
}

func (r *rewinder) isSame(name string, entry objects.Entry, info fs.FileInfo) bool {
	if info.Mode().Type() == fs.ModeSymlink {
		target, _ := os.Readlink(r.status.onDisk(name))
		return entry.Mode == filemode.Symlink && objects.Blob([]byte(filepath.ToSlash(target))).Hash() == entry.Hash
	}
	return info.Mode().IsRegular() && r.status.hasContent(name, entry.Hash, r.tracked[name], info)
}

// submodule compares a submodule with its own work tree. One that is not checked out is empty on both sides.
func (r *rewinder) submodule(name string, commit objects.Hash) error {
	folder := r.status.onDisk(name)
	if !exists(filepath.Join(folder, ".git")) {
		if staged := r.tracked[name]; staged != nil && staged.Hash != commit {
			return fmt.Errorf("the submodule %s changes, but is empty; run `git submodule update --init`", name)
		}
		if staged := r.tracked[name]; staged == nil {
			r.revision[folder] = model.RevisionEntry{Type: fs.ModeDir}
		}
		return nil
	}
	inner, err := Open(folder)
	if err != nil {
		return err
	}
	defer inner.Close()
	earlier, err := objects.ReadCommit(inner, commit)
	if errors.Is(err, objects.ErrMissing) {
		return fmt.Errorf("the submodule %s lacks its commit %s; run `git fetch origin %s` in it",
			name, objects.Short(commit), commit)
	}
	if err != nil {
		return err
	}
	return newRewinder(inner, folder, r.revision).folder(".", earlier.TreeHash, nil)
}

// add puts an entry into the revision, with all that is below it.
func (r *rewinder) add(name string, entry objects.Entry) error {
	onDisk := r.status.onDisk(name)
	if staged := r.tracked[name]; staged != nil && staged.SkipWorktree && !exists(onDisk) {
		// A sparse checkout leaves it out of both sides.
		return nil
	}
	if entry.IsDir() || entry.Mode == filemode.Submodule {
		before := len(r.revision)
		children, err := objects.ReadTree(r.store, entry.Folder())
		for _, child := range children {
			if err == nil && filepath.IsLocal(child.Name) {
				err = r.add(path.Join(name, child.Name), child)
			}
		}
		if len(r.revision) > before || len(children) == 0 {
			r.revision[onDisk] = model.RevisionEntry{Type: fs.ModeDir}
		}
		return err
	}

	blob, err := r.store.Read(entry.Hash)
	file := model.RevisionEntry{Data: blob.Data}
	if entry.Mode == filemode.Symlink {
		file.Type = fs.ModeSymlink
	}
	r.revision[onDisk] = file
	return err
}

// hasContent reports whether a file on disk is a blob, as git would check that out. staged may be nil.
func (s *Status) hasContent(name string, blob objects.Hash, staged *index.Entry, info fs.FileInfo) bool {
	if s.asCheckedOut(staged, blob, info) {
		return true
	}
	data, err := os.ReadFile(s.onDisk(name))
	return err == nil && isBlob(data, blob)
}

func isBlob(data []byte, blob objects.Hash) bool {
	return objects.Blob(data).Hash() == blob ||
		objects.Blob(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))).Hash() == blob
}
