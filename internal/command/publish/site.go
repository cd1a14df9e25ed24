// Package publish commits a compiled fleet to its hydrated branch, and finds the
// published tree for a diff.
package publish

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/git/clone"
	"github.com/garboard/garboard/internal/git/gitauth"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/git/remote"
	"github.com/garboard/garboard/internal/refusal"
	"github.com/garboard/garboard/internal/tree"
)

// Source is a compiled fleet, and the way to its repository.
type Source struct {
	diff.Compiled
	// Root is the fleet's folder.
	Root string
	// Remote replaces fleet.repo: a URL, a path or the name of one of the clone's remotes.
	Remote      string
	Credentials gitauth.Options
}

// site is a fleet in its surroundings.
type site struct {
	Source
	// clone is nil if the checkout cannot be read, and unreadable says why.
	clone      *clone.Clone
	unreadable error
	draft      *objects.Draft
	// generated is the tree of the compiled files.
	generated objects.Hash
}

func openSite(source Source) *site {
	s := &site{Source: source, draft: objects.NewDraft()}
	if s.clone, s.unreadable = clone.Open(source.Root); s.clone != nil {
		s.draft = objects.NewDraft(s.clone)
	}
	s.generated = s.draft.AddFiles(source.Files)
	return s
}

func (s *site) close() {
	if s.clone != nil {
		s.clone.Close()
	}
}

// base returns the fleet's folder as a slash path from the top of the work tree.
func (s *site) base() (string, error) {
	root, err := filepath.EvalSymlinks(s.Root)
	if err != nil {
		return "", err
	}
	base, err := filepath.Rel(s.clone.Top, root)
	return filepath.ToSlash(base), err
}

func checkBranchName(branch string) error {
	if plumbing.NewBranchReferenceName(branch).Validate() != nil || branch == "HEAD" {
		return fmt.Errorf("%q is not a valid name for a git branch", branch)
	}
	return nil
}

func (s *site) remotes() []clone.Remote {
	if s.clone == nil {
		return nil
	}
	return s.clone.Remotes()
}

func (s *site) remoteURL() string {
	for _, known := range s.remotes() {
		if known.Name == s.Remote {
			return known.URL
		}
	}
	if s.Remote != "" {
		return s.Remote
	}
	return s.Fleet.Repo
}

// trackingRef returns the ref in which the clone follows a branch of the fleet's
// repository, and whether its remote is known to be that repository.
func (s *site) trackingRef(branch string) (ref string, certain bool) {
	for _, known := range s.remotes() {
		if remote.Same(known.URL, s.remoteURL()) {
			return "refs/remotes/" + known.Name + "/" + branch, true
		}
	}
	return "refs/remotes/origin/" + branch, false
}

// published is the fleet's folder in a commit.
type published struct {
	folder objects.Hash
	// marked says that garboard has written there.
	marked bool
}

// readPublished refuses a folder that is not garboard's to write. where names the commit.
func (s *site) readPublished(commit objects.Hash, where string) (published, error) {
	tip, err := objects.ReadCommit(s.draft, commit)
	if err != nil {
		return published{}, err
	}
	folder := objects.Entry{Hash: tip.TreeHash}
	for name := range strings.SplitSeq(s.Fleet.Path, "/") {
		if folder, err = objects.Find(s.draft, folder.Hash, name); err != nil {
			return published{}, err
		}
		if folder.Exists() && !folder.IsDir() {
			return published{}, refusal.New(fmt.Sprintf("%s has a file where fleet.path %q needs a folder", where, s.Fleet.Path), "choose another fleet.path")
		}
	}
	marked, err := checkOwnership(s.draft, folder.Hash, where)
	return published{folder.Hash, marked}, err
}

func checkOwnership(store objects.Store, folder objects.Hash, where string) (marked bool, err error) {
	entries, err := objects.ReadTree(store, folder)
	if err != nil {
		return false, err
	}
	if marker := objects.Named(entries, tree.Marker); marker.Exists() {
		text, err := store.Read(marker.Hash)
		if err != nil {
			return false, err
		}
		if err := tree.CheckMarker(text.Data); err != nil {
			return false, refusal.New(where+" cannot be used: "+err.Error(), "upgrade garboard")
		}
		return true, nil
	}
	for _, name := range tree.Folders() {
		if objects.Named(entries, name).Exists() {
			return false, refusal.New(
				fmt.Sprintf("%s has %s/ but no %s file, so garboard did not write it", where, name, tree.Marker),
				"set fleet.branch to a branch of its own, or fleet.path to a folder of its own",
			)
		}
	}
	return false, nil
}

// incomplete explains an object that the clone lacks.
func incomplete(err error, what string) error {
	if errors.Is(err, objects.ErrMissing) {
		return fmt.Errorf("%s cannot be read: this clone lacks some of its files or history, as a partial or shallow one does", what)
	}
	return err
}
