package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/git/objects"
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
	if next == base.folder {
		return nil, nil
	}
	publications, err := c.lastPublications(ctx, base.commit)
	if err != nil || len(publications) == 0 {
		return nil, err
	}
	findings, err := c.findHandEdits(base, next, publications)
	if errors.Is(err, objects.ErrMissing) {
		deepest := publications[len(publications)-1].depth
		if err := c.branches.loadTrees(ctx, base.commit, deepest); err != nil {
			return nil, err
		}
		findings, err = c.findHandEdits(base, next, publications)
	}

	if errors.Is(err, objects.ErrMissing) {
		message := "cannot tell whether branch " + c.Fleet.Branch + " was edited by hand: this clone lacks its history"
		return []model.Diagnostic{c.warning(ruleid.NotChecked, message, "run git fetch --unshallow")}, nil
	}
	return findings, err
}

// findHandEdits compares the branch with garboard's last commits, of which a merge has several behind it.
func (c *checkout) findHandEdits(
	base published, next objects.Hash, publications []publication,
) ([]model.Diagnostic, error) {
	changing, err := c.changedPaths(base.folder, next)
	if err != nil || len(changing) == 0 {
		return nil, err
	}

	undone := slices.Clone(changing)
	for _, each := range publications {
		written, err := c.readPublished(each.commit, "branch "+c.Fleet.Branch)
		if err != nil {
			return nil, err
		}
		owned, err := c.ownedTree(written.folder)
		if err != nil {
			return nil, err
		}
		if len(each.ownedTrees) > 0 && !slices.Contains(each.ownedTrees, owned) {
			return []model.Diagnostic{c.amendedWarning(each.commit, changing)}, nil
		}

		edited, err := c.changedPaths(written.folder, base.folder)
		if err != nil {
			return nil, err
		}
		undone = slices.DeleteFunc(undone, func(path string) bool {
			_, wasEdited := slices.BinarySearch(edited, path)
			return !wasEdited
		})
	}

	if len(undone) == 0 {
		return nil, nil
	}
	return []model.Diagnostic{c.warning(ruleid.Baseline,
		fmt.Sprintf("publishing would undo what was committed by hand to branch %s, up to %s: %s",
			c.Fleet.Branch, objects.Short(base.commit), words.List(undone)),
		"make the same change in the fleet; garboard replaces everything under argocd/ and clusters/",
	)}, nil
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
