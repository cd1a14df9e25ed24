package publish

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/git/remote"
	"github.com/garboard/garboard/internal/refusal"
)

// destination is the repository that gets the commit: the clone or a remote.
type destination interface {
	// tips says where branches are; the zero hash stands for a missing one.
	tips(ctx context.Context, branches []string) ([]objects.Hash, error)
	// load is like tips, and also makes the commits and their trees readable.
	load(ctx context.Context, branches []string) ([]objects.Hash, error)
	// loadHistory tries to make the recent ancestors of commits readable.
	loadHistory(ctx context.Context, commits ...objects.Hash) error
	// advance stores objects and moves a branch, provided that it is still at old.
	advance(ctx context.Context, branch string, old, next objects.Hash, fresh objects.Memory) error
}

// localBranches publishes to the clone.
type localBranches struct{ *site }

// tips takes a branch to be where the remote-tracking one is, if that is further on.
func (l localBranches) tips(_ context.Context, branches []string) ([]objects.Hash, error) {
	var tips []objects.Hash
	for _, branch := range branches {
		own, tracked, relation, err := l.branchInClone(branch)
		if err != nil {
			return nil, err
		}
		if own.IsZero() || relation == objects.Ancestor {
			own = tracked
		}
		tips = append(tips, own)
	}
	return tips, nil
}

// branchInClone returns the local and the remote-tracking branch, and what the first is to the second.
func (s *site) branchInClone(branch string) (own, tracked objects.Hash, relation objects.Relation, err error) {
	if own, err = s.clone.Ref("refs/heads/" + branch); err != nil {
		return own, tracked, relation, err
	}
	ref, _ := s.trackingRef(branch)
	if tracked, err = s.clone.Ref(ref); err == nil && !own.IsZero() && !tracked.IsZero() {
		relation, err = objects.Relate(s.clone, own, tracked)
	}
	return own, tracked, relation, err
}

func (l localBranches) load(ctx context.Context, branches []string) ([]objects.Hash, error) {
	return l.tips(ctx, branches)
}

func (localBranches) loadHistory(context.Context, ...objects.Hash) error { return nil }

func (l localBranches) advance(ctx context.Context, branch string, old, next objects.Hash, fresh objects.Memory) error {
	if l.clone.CheckedOut(branch) {
		return refusal.New(
			fmt.Sprintf("branch %s is checked out, and moving it would leave that work tree behind", branch),
			"run git switch --detach there, or publish with --push",
		)
	}
	if err := l.clone.Write(fresh); err != nil {
		return err
	}
	own, tracked, relation, err := l.branchInClone(branch)
	if err != nil {
		return err
	}
	if old == tracked && (own.IsZero() || relation == objects.Ancestor) {
		old = own
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return l.clone.Update("refs/heads/"+branch, old, next)
}

// remoteBranches publishes to a server.
type remoteBranches struct {
	*site
	remote *remote.Remote
	// whole holds, for each branch, the last commit whose tree is all at hand.
	whole map[string]objects.Hash
}

func (s *site) openRemote() (*remoteBranches, error) {
	server, err := remote.Open(s.remoteURL(), s.Credentials)
	if err != nil {
		return nil, err
	}
	s.draft.Existing = objects.Layers{server.Fetched, s.draft.Existing}
	return &remoteBranches{s, server, map[string]objects.Hash{}}, nil
}

func pick(all map[string]objects.Hash, branches []string) []objects.Hash {
	tips := make([]objects.Hash, len(branches))
	for i, branch := range branches {
		tips[i] = all[branch]
	}
	return tips
}

func (r *remoteBranches) tips(ctx context.Context, branches []string) ([]objects.Hash, error) {
	all, err := r.remote.Branches(ctx)
	return pick(all, branches), err
}

// load fetches what is new since the commit at hand or, without one, the tip alone.
func (r *remoteBranches) load(ctx context.Context, branches []string) ([]objects.Hash, error) {
	for _, branch := range branches {
		if _, known := r.whole[branch]; !known && r.clone != nil && !r.clone.Partial() {
			ref, _ := r.trackingRef(branch)
			r.whole[branch], _ = r.clone.Ref(ref)
		}
	}
	haves := pick(r.whole, branches)
	all, err := r.remote.Fetch(ctx, func(offer remote.Offer) (request remote.Request) {
		for i, tip := range pick(offer.Branches, branches) {
			if tip.IsZero() || slices.Contains(haves, tip) {
				continue
			}
			if request.Wants = append(request.Wants, tip); haves[i].IsZero() {
				request.Depth = 1
			} else {
				request.Haves = append(request.Haves, haves[i])
			}
		}
		return request
	})
	if err != nil {
		return nil, err
	}
	for _, branch := range branches {
		r.whole[branch] = all[branch]
	}
	return pick(all, branches), nil
}

// historyDepth is how far back a server is asked to go.
const historyDepth = 200

func (r *remoteBranches) loadHistory(ctx context.Context, commits ...objects.Hash) error {
	whole := maps.Clone(r.whole)
	_, err := r.remote.Fetch(ctx, func(offer remote.Offer) remote.Request {
		request := remote.Request{Wants: commits, Depth: historyDepth, CommitsOnly: true}
		if offer.AnyCommit {
			return request
		}
		// The commits have to be found from the branches: the published ones, or else the others.
		isTip := slices.Contains(slices.Collect(maps.Values(whole)), commits[0])
		request.Wants = nil
		for branch, tip := range offer.Branches {
			if _, isPublished := whole[branch]; isPublished == isTip {
				request.Wants = append(request.Wants, tip)
			}
		}
		return request
	})
	return err
}

func (r *remoteBranches) advance(ctx context.Context, branch string, old, next objects.Hash, fresh objects.Memory) error {
	if err := r.remote.Push(ctx, branch, old, next, fresh); err != nil {
		return err
	}
	r.track(branch, old, next, fresh)
	return nil
}

// track moves a remote-tracking branch that was up to date, as git push would,
// so that the next diff is right. The push has happened, whatever comes of this.
func (r *remoteBranches) track(branch string, old, next objects.Hash, fresh objects.Memory) {
	ref, certain := r.trackingRef(branch)
	if !certain || old.IsZero() || branch != r.Fleet.Branch {
		return
	}
	if tracked, _ := r.clone.Ref(ref); tracked == old && r.clone.Write(fresh) == nil {
		_ = r.clone.Update(ref, old, next)
	}
}
