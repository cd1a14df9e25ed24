package publish

import (
	"context"
	"fmt"

	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/refusal"
)

// branches are those of the clone, or of a server.
type branches interface {
	// tips says where branches are; the zero hash stands for a missing one.
	tips(ctx context.Context, names []string) ([]objects.Hash, error)
	// load is like tips, and also makes the commits and their trees readable.
	load(ctx context.Context, names []string) ([]objects.Hash, error)
	// loadHistory tries to make the recent ancestors of commits readable, though maybe not their trees.
	loadHistory(ctx context.Context, commits ...objects.Hash) error
	// loadTrees tries to make the trees of a tip's ancestors readable, up to a depth at which the tip is 1.
	loadTrees(ctx context.Context, tip objects.Hash, depth int) error
	// loadAllTips returns all of a server's branches, and tries to make their tips readable.
	loadAllTips(ctx context.Context) (map[string]objects.Hash, error)
	// advance stores objects and moves a branch, provided that it is still at old.
	advance(ctx context.Context, name string, old, next objects.Hash, fresh objects.Memory) error
}

// localBranches are those of the clone. It fetches nothing.
type localBranches struct{ *checkout }

// clonedBranch is a branch as the clone has it.
type clonedBranch struct {
	local, tracking objects.Hash
	// relation is what the local branch is to the remote-tracking one, if there are both.
	relation objects.Relation
}

// isBehind is also true if there is no local branch.
func (b clonedBranch) isBehind() bool { return b.local.IsZero() || b.relation == objects.Ancestor }

func (c *checkout) branchInClone(name string) (clonedBranch, error) {
	local, err := c.clone.Ref("refs/heads/" + name)
	if err != nil {
		return clonedBranch{}, err
	}
	ref, _ := c.trackingRef(name)
	tracking, err := c.clone.Ref(ref)
	if err != nil {
		return clonedBranch{}, err
	}

	branch := clonedBranch{local: local, tracking: tracking}
	if !local.IsZero() && !tracking.IsZero() {
		branch.relation, err = objects.Relate(c.clone, local, tracking)
	}
	return branch, err
}

// tips takes a branch to be where the remote-tracking one is, if that is further on.
func (l localBranches) tips(_ context.Context, names []string) ([]objects.Hash, error) {
	var tips []objects.Hash
	for _, name := range names {
		branch, err := l.branchInClone(name)
		if err != nil {
			return nil, err
		}
		if branch.isBehind() {
			tips = append(tips, branch.tracking)
		} else {
			tips = append(tips, branch.local)
		}
	}
	return tips, nil
}

func (l localBranches) load(ctx context.Context, names []string) ([]objects.Hash, error) {
	return l.tips(ctx, names)
}

func (localBranches) loadHistory(context.Context, ...objects.Hash) error { return nil }

func (localBranches) loadTrees(context.Context, objects.Hash, int) error { return nil }

func (localBranches) loadAllTips(context.Context) (map[string]objects.Hash, error) { return nil, nil }

func (l localBranches) advance(ctx context.Context, name string, old, next objects.Hash, fresh objects.Memory) error {
	if l.clone.CheckedOut(name) {
		return refusal.New(
			fmt.Sprintf("branch %s is checked out, and moving it would leave that work tree behind", name),
			"run git switch --detach there, or publish with --push",
		)
	}
	if err := l.clone.Write(fresh); err != nil {
		return err
	}

	branch, err := l.branchInClone(name)
	if err != nil {
		return err
	}
	// The commit builds on the remote-tracking branch, but it is the local one that must not have moved.
	if old == branch.tracking && branch.isBehind() {
		old = branch.local
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return l.clone.Update("refs/heads/"+name, old, next)
}
