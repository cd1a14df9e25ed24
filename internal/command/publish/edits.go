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
	return c.checkHandEdits(ctx, base, next)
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
	undone, err := c.undoneEdits(base, next, publications)
	if errors.Is(err, objects.ErrMissing) {
		deepest := publications[len(publications)-1].depth
		if err := c.branches.loadTrees(ctx, base.commit, deepest); err != nil {
			return nil, err
		}
		undone, err = c.undoneEdits(base, next, publications)
	}

	switch {
	case errors.Is(err, objects.ErrMissing):
		message := "cannot tell whether branch " + c.Fleet.Branch + " was edited by hand: this clone lacks its history"
		return []model.Diagnostic{c.warning(ruleid.NotChecked, message, "run git fetch --unshallow")}, nil
	case err != nil || len(undone) == 0:
		return nil, err
	}
	return []model.Diagnostic{c.warning(ruleid.Baseline,
		fmt.Sprintf("publishing would undo what was committed by hand to branch %s, up to %s: %s",
			c.Fleet.Branch, objects.Short(base.commit), words.List(undone)),
		"make the same change in the fleet; garboard replaces everything under argocd/ and clusters/",
	)}, nil
}

// undoneEdits returns the files that publishing changes, and that none of garboard's last commits has as they are now.
// A merge has several such commits behind it.
func (c *checkout) undoneEdits(base published, next objects.Hash, publications []publication) ([]string, error) {
	tip, err := objects.ReadCommit(c.draft, base.commit)
	if err != nil {
		return nil, err
	}
	var trees []objects.Hash
	for _, each := range publications {
		commit, err := objects.ReadCommit(c.draft, each.commit)
		if err != nil || commit.TreeHash == tip.TreeHash {
			return nil, err
		}
		trees = append(trees, commit.TreeHash)
	}

	undone, err := c.changedPaths(base.folder, next)
	if err != nil {
		return nil, err
	}
	for _, root := range trees {
		folder, err := objects.Find(c.draft, root, c.Fleet.Path)
		if err != nil {
			return nil, err
		}
		edited, err := c.changedPaths(folder.Folder(), base.folder)
		if err != nil {
			return nil, err
		}
		undone = slices.DeleteFunc(undone, func(path string) bool {
			_, wasEdited := slices.BinarySearch(edited, path)
			return !wasEdited
		})
	}
	return undone, nil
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
