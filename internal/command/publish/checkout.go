// Package publish commits a compiled fleet to its hydrated branch, and finds the
// published tree for a diff.
package publish

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/git/clone"
	"github.com/garboard/garboard/internal/git/gitauth"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/git/remote"
	"github.com/garboard/garboard/internal/ruleid"
)

// Source is a compiled fleet, and the way to its repository.
type Source struct {
	diff.Compiled
	// Root is the fleet's folder.
	Root string
	// Remote replaces fleet.repo: a URL, a path or the name of one of the clone's remotes.
	Remote      string
	Credentials gitauth.Options
	// OnUnusedKey is told of a remote that is not reached over SSH, although there is a key. It may be nil.
	OnUnusedKey func(url string)
}

// checkout is a compiled fleet with the git repository around it. Both diff and publish start from one.
type checkout struct {
	Source
	// clone is nil if the repository cannot be read, and cloneErr says why.
	clone    *clone.Clone
	cloneErr error
	// branches is where the hydrated branch is read, and written: in the clone, or on a server.
	branches branches
	// proposal is the branch that gets the commit instead of the hydrated one, if any.
	proposal string

	draft *objects.Draft
	// generated is the tree of the compiled files.
	generated objects.Hash
}

func openCheckout(source Source) *checkout {
	c := &checkout{Source: source, draft: objects.NewDraft()}
	c.clone, c.cloneErr = clone.Open(source.Root)
	if c.clone != nil {
		c.draft = objects.NewDraft(c.clone)
		c.branches = localBranches{c}
	}
	c.generated = c.draft.AddFiles(source.Files)
	return c
}

func (c *checkout) close() {
	if c.clone != nil {
		c.clone.Close()
	}
}

// rootInWorkTree returns the fleet's folder as a slash path from the top of the work tree.
func (c *checkout) rootInWorkTree() (string, error) {
	root, err := filepath.EvalSymlinks(c.Root)
	if err != nil {
		return "", err
	}
	relative, err := filepath.Rel(c.clone.Top, root)
	return filepath.ToSlash(relative), err
}

// hashText is empty for the zero hash.
func hashText(hash objects.Hash) string {
	if hash.IsZero() {
		return ""
	}
	return hash.String()
}

func checkBranchName(branch string) error {
	if plumbing.NewBranchReferenceName(branch).Validate() != nil || branch == "HEAD" {
		return fmt.Errorf("%q is not a valid name for a git branch", branch)
	}
	return nil
}

func (c *checkout) remotes() []clone.Remote {
	if c.clone == nil {
		return nil
	}
	return c.clone.Remotes()
}

func (c *checkout) remoteURL() string {
	for _, known := range c.remotes() {
		if known.Name == c.Remote {
			return known.URL
		}
	}
	if c.Remote != "" {
		return c.Remote
	}
	return c.Fleet.Repo
}

// trackingRef returns the ref in which the clone follows a branch of the fleet's
// repository, and whether its remote is known to be that repository.
func (c *checkout) trackingRef(branch string) (ref string, certain bool) {
	for _, known := range c.remotes() {
		if remote.Same(known.URL, c.remoteURL()) {
			return "refs/remotes/" + known.Name + "/" + branch, true
		}
	}
	return "refs/remotes/origin/" + branch, false
}

// warning returns a finding about the hydrated branch.
func (c *checkout) warning(rule ruleid.ID, message, hint string) model.Diagnostic {
	return model.Diagnostic{
		Rule:     rule.String(),
		Severity: model.Warning,
		Message:  message,
		Hint:     hint,
		Position: c.Fleet.Origin.At("branch"),
	}
}

// explainMissing puts in words an error that comes from an object which the clone lacks.
func explainMissing(err error, what string) error {
	if !errors.Is(err, objects.ErrMissing) {
		return err
	}
	const cause = "this clone lacks some of its files or history, as a partial or shallow one does"
	return fmt.Errorf("%s cannot be read: %s", what, cause)
}
