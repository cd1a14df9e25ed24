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

// step is the shape of the next commit.
type step struct {
	tree    objects.Hash
	parents []objects.Hash
	// done is the commit that already has the tree, if none is needed.
	done objects.Hash
}

// nextStep places the fleet's folder in the tree of the first parent.
func (p *publisher) nextStep(ctx context.Context, tips []objects.Hash, folder objects.Hash) (step, error) {
	parents, err := p.parents(ctx, tips[0], tips[len(tips)-1])
	if err != nil {
		return step{}, err
	}
	first, err := objects.ReadCommit(p.draft, parents[0])
	if err != nil {
		return step{}, err
	}
	next := step{tree: folder, parents: slices.DeleteFunc(parents, objects.Hash.IsZero)}
	if above, name := path.Split(p.Fleet.Path); name != "" {
		entry := objects.Entry{Name: name, Mode: filemode.Dir, Hash: folder}
		if next.tree, err = p.draft.Put(first.TreeHash, above, entry); err != nil {
			return step{}, err
		}
	}
	for _, parent := range next.parents {
		if commit, err := objects.ReadCommit(p.draft, parent); err != nil || commit.TreeHash != next.tree {
			return next, err
		}
	}
	next.done = first.Hash
	return next, nil
}

// parents returns those of a commit that descends from both the fleet's branch
// and the branch to move, so that the one can merge it and the other needs no force.
func (p *publisher) parents(ctx context.Context, base, target objects.Hash) ([]objects.Hash, error) {
	if target.IsZero() || target == base {
		return []objects.Hash{base}, nil
	}
	relation := objects.Diverged
	if !base.IsZero() {
		var err error
		if relation, err = p.relate(ctx, target, base); err != nil {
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
	case p.sourceOf(commit.Message) == "":
		return nil, refusal.New(
			fmt.Sprintf("branch %s has work that is neither garboard's nor on %s, and publishing would replace it", p.options.To, p.Fleet.Branch),
			"pass --to a branch that does not exist yet",
		)
	case base.IsZero():
		return []objects.Hash{target}, nil
	}
	return []objects.Hash{base, target}, nil
}

// relate asks for more history only when that at hand cannot tell.
func (p *publisher) relate(ctx context.Context, a, b objects.Hash) (objects.Relation, error) {
	relation, err := objects.Relate(p.draft, a, b)
	if err != nil || relation != objects.Unknown {
		return relation, err
	}
	// A server refuses the whole request if it lacks one of the commits.
	if p.destination.loadHistory(ctx, a, b) != nil && p.destination.loadHistory(ctx, a) != nil {
		return objects.Unknown, ctx.Err()
	}
	return objects.Relate(p.draft, a, b)
}
