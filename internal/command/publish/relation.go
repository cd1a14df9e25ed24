package publish

import (
	"context"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/git/objects"
)

// relateSources says what one source commit is to another. Either may be abbreviated, and then cannot be placed.
func (c *checkout) relateSources(ctx context.Context, published, current string) (objects.Relation, error) {
	switch {
	case published == current:
		return objects.Same, nil
	case c.branches == nil || !plumbing.IsHash(published) || !plumbing.IsHash(current):
		return objects.Unknown, nil
	}
	return c.relate(ctx, plumbing.NewHash(published), plumbing.NewHash(current))
}

// placed returns the compiled fleet with the means to place its source commit against those of a published tip.
func (c *checkout) placed(ctx context.Context, commit diff.SourceCommit, tip objects.Hash) diff.Compiled {
	relations := map[string]objects.Relation{}
	commit.Relate = func(published string) objects.Relation {
		if _, known := relations[published]; !known {
			// History that cannot be read leaves the order unknown, which is reported where it matters.
			relations[published], _ = c.relateSources(ctx, published, commit.Hash)
		}
		return relations[published]
	}
	commit.OfBaseline = func() string { return c.sourceBehind(ctx, tip) }

	compiled := c.Compiled
	compiled.Commit = commit
	return compiled
}

// sourceBehind returns the source commit that garboard's last commit up to a tip names, or "".
func (c *checkout) sourceBehind(ctx context.Context, tip objects.Hash) string {
	if tip.IsZero() {
		return ""
	}
	publications, _ := c.lastPublications(ctx, tip)
	newest := ""
	// A merge has several behind it.
	for _, each := range publications {
		if newest == "" {
			newest = each.source
		} else if relation, _ := c.relateSources(ctx, each.source, newest); relation == objects.Descendant {
			newest = each.source
		}
	}
	return newest
}
