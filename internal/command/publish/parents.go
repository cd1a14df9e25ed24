package publish

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/refusal"
)

// nextCommit is the tree and parents of the commit to make.
type nextCommit struct {
	tree    objects.Hash
	parents []objects.Hash
	// upToDate is the commit that already has the tree, if no new one is needed.
	upToDate objects.Hash
}

// planCommit places the fleet's folder in the tree of the first parent.
// base is the tip of the fleet's branch, and target that of the branch to move.
func (p *publisher) planCommit(ctx context.Context, base, target, folder objects.Hash) (nextCommit, error) {
	parents, err := p.parents(ctx, base, target)
	if err != nil {
		return nextCommit{}, err
	}
	first, err := objects.ReadCommit(p.draft, parents[0])
	if err != nil {
		return nextCommit{}, err
	}

	next := nextCommit{tree: folder, parents: slices.DeleteFunc(parents, objects.Hash.IsZero)}
	if above, name := path.Split(p.Fleet.Path); name != "" {
		entry := objects.Entry{Name: name, Mode: filemode.Dir, Hash: folder}
		next.tree, err = p.draft.Put(first.TreeHash, above, entry)
		if err != nil {
			return nextCommit{}, err
		}
	}

	for _, parent := range next.parents {
		commit, err := objects.ReadCommit(p.draft, parent)
		if err != nil || commit.TreeHash != next.tree {
			return next, err
		}
	}
	next.upToDate = first.Hash
	return next, nil
}

// parents returns those of a commit that descends from both the fleet's branch and the branch to move,
// so that the first can merge it and the second needs no force.
func (p *publisher) parents(ctx context.Context, base, target objects.Hash) ([]objects.Hash, error) {
	if target.IsZero() || target == base {
		return []objects.Hash{base}, nil
	}
	relation := objects.Diverged
	if !base.IsZero() {
		var err error
		relation, err = p.relate(ctx, target, base)
		if err != nil {
			return nil, err
		}
	}
	if relation == objects.Ancestor {
		return []objects.Hash{base}, nil
	}

	if _, err := p.readPublished(target, "branch "+p.options.To); err != nil {
		return nil, err
	}
	if relation == objects.Descendant {
		return []objects.Hash{target}, nil
	}

	commit, err := objects.ReadCommit(p.draft, target)
	switch {
	case err != nil:
		return nil, err
	case p.trailersOf(commit.Message) == nil:
		return nil, refusal.New(
			fmt.Sprintf("branch %s has work that is neither garboard's nor on %s, and publishing would replace it",
				p.options.To, p.Fleet.Branch),
			"pass --to a branch that does not exist yet",
		)
	case base.IsZero():
		return []objects.Hash{target}, nil
	}
	return []objects.Hash{base, target}, nil
}
