package publish

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/git/objects"
)

// planRestore plans the step back to an earlier tip. It asks for the branch's past only if that is not at hand.
func (p *publisher) planRestore(ctx context.Context, base published) (*diff.Plan, error) {
	earlier := *p.options.Restore
	if earlier != "" && !plumbing.IsHash(earlier) {
		return nil, fmt.Errorf("%q is not the hash of a commit", earlier)
	}
	tip := plumbing.NewHash(earlier)

	plan, err := p.restore(ctx, base, tip)
	for _, depth := range []int{10, historyDepth} {
		if !errors.Is(err, objects.ErrMissing) {
			break
		}
		if err := p.branches.loadTrees(ctx, base.commit, depth); err != nil {
			return nil, err
		}
		plan, err = p.restore(ctx, base, tip)
	}
	return plan, err
}

func (p *publisher) restore(ctx context.Context, base published, tip objects.Hash) (*diff.Plan, error) {
	earlier, err := p.readPublished(tip, "commit "+objects.Short(tip))
	if err != nil {
		return nil, err
	}
	source := func() string { return p.sourceBehind(ctx, tip) }
	return diff.Restore(p.draft, base.folder, earlier.folder, source, p.placedSource(ctx, base))
}
