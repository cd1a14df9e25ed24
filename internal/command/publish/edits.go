package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/tree"
	"github.com/garboard/garboard/internal/words"
)

// checkBaseline warns when the published folder is not what the guards take it for. next is what would replace it.
func (c *checkout) checkBaseline(ctx context.Context, base published, next objects.Hash) ([]model.Diagnostic, error) {
	if !base.marked {
		return c.checkPublishedElsewhere(ctx, base), nil
	}
	edits, err := c.checkHandEdits(ctx, base, next)
	return append(c.checkRepoChanged(base), edits...), err
}

// checkHandEdits names the files that someone changed on the hydrated branch, and that publishing would change again.
func (c *checkout) checkHandEdits(ctx context.Context, base published, next objects.Hash) ([]model.Diagnostic, error) {
	changing, err := c.changedPaths(base.folder, next)
	if err != nil || len(changing) == 0 {
		return nil, err
	}
	edits, err := c.handEdits(ctx, base)
	switch {
	case errors.Is(err, objects.ErrMissing):
		message := "cannot tell whether branch " + c.Fleet.Branch + " was edited by hand: this clone lacks its history"
		return []model.Diagnostic{c.warning(ruleid.NotChecked, message, "run git fetch --unshallow")}, nil
	case err != nil:
		return nil, err
	case !edits.amended.IsZero():
		return []model.Diagnostic{c.amendedWarning(edits.amended, changing)}, nil
	}

	undone := intersection(changing, edits.paths)
	if len(undone) == 0 {
		return nil, nil
	}
	return []model.Diagnostic{c.warning(ruleid.Baseline,
		fmt.Sprintf("publishing would undo what was committed by hand to branch %s, up to %s: %s",
			c.Fleet.Branch, objects.Short(base.commit), words.List(undone)),
		"make the same change in the fleet; garboard replaces everything under argocd/ and clusters/",
	)}, nil
}

// intersection takes a sorted list second.
func intersection(paths, sorted []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, found := slices.BinarySearch(sorted, path)
		return !found
	})
}

// edits are what was done by hand to the hydrated branch.
type edits struct {
	// paths are sorted.
	paths []string
	// amended is a commit of garboard's that was itself edited, if there is one. The paths are then unknown.
	amended objects.Hash
}

// handEdits asks for the trees of garboard's last commits only if they are not at hand.
func (c *checkout) handEdits(ctx context.Context, base published) (edits, error) {
	publications, err := c.lastPublications(ctx, base.commit)
	if err != nil || len(publications) == 0 {
		return edits{}, err
	}
	found, err := c.findHandEdits(base, publications)
	if !errors.Is(err, objects.ErrMissing) {
		return found, err
	}
	deepest := publications[len(publications)-1].depth
	if err := c.branches.loadTrees(ctx, base.commit, deepest); err != nil {
		return edits{}, err
	}
	return c.findHandEdits(base, publications)
}

// findHandEdits compares the branch with garboard's last commits, of which a merge has several behind it.
// It adds the edits that those commits left in place, which the marker records.
func (c *checkout) findHandEdits(base published, publications []publication) (edits, error) {
	var paths []string
	for i, each := range publications {
		written, err := c.readPublished(each.commit, "branch "+c.Fleet.Branch)
		if err != nil {
			return edits{}, err
		}
		owned, err := c.ownedTree(written.folder)
		if err != nil {
			return edits{}, err
		}
		if len(each.ownedTrees) > 0 && !slices.Contains(each.ownedTrees, owned) {
			return edits{amended: each.commit}, nil
		}

		edited, err := c.changedPaths(written.folder, base.folder)
		if err != nil {
			return edits{}, err
		}
		if i == 0 {
			paths = edited
		}
		paths = intersection(paths, edited)
	}
	records, err := hydrated.NewReader(c.draft).Tree(base.folder).Records()
	return edits{paths: lists.SortedSet(paths, records.Edited)}, err
}

// amendedWarning names every file that changes, since the commit that would tell the edited ones is gone.
func (c *checkout) amendedWarning(commit objects.Hash, changing []string) model.Diagnostic {
	return c.warning(ruleid.Baseline,
		fmt.Sprintf("commit %s of branch %s was edited after garboard made it; publishing may undo that in %s",
			objects.Short(commit), c.Fleet.Branch, words.List(changing)),
		"look for the edit in `garboard diff`, make it in the fleet, and publish once without --strict",
	)
}

// changedPaths returns those of garboard's files that differ between two trees, sorted.
func (c *checkout) changedPaths(before, after objects.Hash) ([]string, error) {
	changes, err := objects.Changes(c.draft, before, after)
	var paths []string
	for _, change := range changes {
		if tree.Owns(change.Path) {
			paths = append(paths, change.Path)
		}
	}
	return paths, err
}
