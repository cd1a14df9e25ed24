package publish

import (
	"context"
	"errors"
	"slices"

	"github.com/garboard/garboard/internal/git/objects"
)

// publication is a commit that garboard made for this fleet.
type publication struct {
	commit objects.Hash
	trailers
	// depth is 1 for a tip, and one more for each step to a parent.
	depth int
}

// lastPublications returns garboard's nearest commits behind some tips. It asks for more history only if it must.
func (c *checkout) lastPublications(ctx context.Context, tips ...objects.Hash) ([]publication, error) {
	found, complete, err := c.searchPublications(tips)
	if err != nil || complete {
		return found, err
	}
	if err := c.branches.loadHistory(ctx, tips...); err != nil {
		return nil, err
	}
	found, _, err = c.searchPublications(tips)
	return found, err
}

// searchPublications looks behind merges and others' commits. It is complete unless the history at hand ran out.
func (c *checkout) searchPublications(tips []objects.Hash) (found []publication, complete bool, err error) {
	queue := slices.Clone(tips)
	depths := map[objects.Hash]int{}
	for _, tip := range tips {
		depths[tip] = 1
	}

	complete = true
	for i := 0; i < len(queue) && i < historyDepth; i++ {
		hash := queue[i]
		commit, err := objects.ReadCommit(c.draft, hash)
		if errors.Is(err, objects.ErrMissing) {
			complete = false
			continue
		}
		if err != nil {
			return nil, false, err
		}

		if recorded := c.trailersOf(commit.Message); recorded != nil {
			found = append(found, publication{commit: hash, trailers: *recorded, depth: depths[hash]})
			continue
		}
		for _, parent := range commit.ParentHashes {
			if depths[parent] == 0 {
				depths[parent] = depths[hash] + 1
				queue = append(queue, parent)
			}
		}
	}
	return found, complete, nil
}

// relate says what commit a is to commit b. It asks for more history only when that at hand cannot tell.
func (c *checkout) relate(ctx context.Context, a, b objects.Hash) (objects.Relation, error) {
	relation, err := objects.Relate(c.draft, a, b)
	if err != nil || relation != objects.Unknown {
		return relation, err
	}
	// A server refuses the whole request if it lacks one of the commits.
	if c.branches.loadHistory(ctx, a, b) != nil && c.branches.loadHistory(ctx, a) != nil {
		return objects.Unknown, ctx.Err()
	}
	return objects.Relate(c.draft, a, b)
}
