package publish

import (
	"context"
	"maps"
	"slices"

	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/git/remote"
)

// remoteBranches are those of a server.
type remoteBranches struct {
	*checkout
	remote *remote.Remote
	// loaded holds, for each branch, the last commit of which the whole tree can be read.
	loaded map[string]objects.Hash
}

// useRemote makes the checkout read and write the server's branches from now on.
func (c *checkout) useRemote() (*remote.Remote, error) {
	options := remote.Options{Credentials: c.Credentials, Dir: c.Root}
	if c.clone != nil {
		options.CloneObjects = c.clone.ObjectFolder()
	}
	server, err := remote.Open(c.remoteURL(), options)
	if err != nil {
		return nil, err
	}
	if c.Credentials.SSHKey != "" && c.OnUnusedKey != nil && !server.MayUseSSH() {
		c.OnUnusedKey(server.String())
	}
	c.draft.Existing = objects.Layers{server.Fetched, c.draft.Existing}
	c.branches = &remoteBranches{checkout: c, remote: server, loaded: map[string]objects.Hash{}}
	return server, nil
}

func tipsOf(all map[string]objects.Hash, names []string) []objects.Hash {
	tips := make([]objects.Hash, len(names))
	for i, name := range names {
		tips[i] = all[name]
	}
	return tips
}

func (r *remoteBranches) tips(ctx context.Context, names []string) ([]objects.Hash, error) {
	all, err := r.remote.Branches(ctx)
	return tipsOf(all, names), err
}

// load fetches what is new since the commit at hand or, without one, the tip alone.
func (r *remoteBranches) load(ctx context.Context, names []string) ([]objects.Hash, error) {
	for _, name := range names {
		if _, known := r.loaded[name]; !known && r.clone != nil && !r.clone.Partial() {
			ref, _ := r.trackingRef(name)
			r.loaded[name], _ = r.clone.Ref(ref)
		}
	}

	haves := tipsOf(r.loaded, names)
	all, err := r.remote.Fetch(ctx, func(offer remote.Offer) remote.Request {
		return requestFor(tipsOf(offer.Branches, names), haves)
	})
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		r.loaded[name] = all[name]
	}
	return tipsOf(all, names), nil
}

// requestFor asks for tips, given the commit that is at hand for each.
func requestFor(tips, haves []objects.Hash) remote.Request {
	var request remote.Request
	for i, tip := range tips {
		if tip.IsZero() || slices.Contains(haves, tip) {
			continue
		}
		request.Wants = append(request.Wants, tip)
		if haves[i].IsZero() {
			request.Depth = 1
		} else {
			request.Haves = append(request.Haves, haves[i])
		}
	}
	return request
}

// historyDepth is how far back a server is asked to go.
const historyDepth = 200

func (r *remoteBranches) loadHistory(ctx context.Context, commits ...objects.Hash) error {
	loaded := maps.Clone(r.loaded)
	ofPublishedBranch := slices.Contains(slices.Collect(maps.Values(loaded)), commits[0])

	_, err := r.remote.Fetch(ctx, func(offer remote.Offer) remote.Request {
		request := remote.Request{Wants: commits, Depth: historyDepth, CommitsOnly: true}
		if offer.AnyCommit {
			return request
		}
		// This server gives only branches.
		// Published commits are behind the hydrated ones, and sources behind the others.
		request.Wants = nil
		for name, tip := range offer.Branches {
			if _, isPublished := loaded[name]; isPublished == ofPublishedBranch {
				request.Wants = append(request.Wants, tip)
			}
		}
		return request
	})
	return err
}

func (r *remoteBranches) loadTrees(ctx context.Context, tip objects.Hash, depth int) error {
	_, err := r.remote.Fetch(ctx, func(offer remote.Offer) remote.Request {
		isOffered := offer.AnyCommit || slices.Contains(slices.Collect(maps.Values(offer.Branches)), tip)
		if !isOffered && !offer.Head.IsZero() {
			// This server gives only branches. The commit of a late job is behind the default one.
			return remote.Request{Wants: []objects.Hash{offer.Head}, Depth: historyDepth}
		}
		return remote.Request{Wants: []objects.Hash{tip}, Depth: depth}
	})
	return err
}

// mostBranches bounds the tips that are fetched in search of a fleet's former branch.
const mostBranches = 100

func (r *remoteBranches) loadAllTips(ctx context.Context) (map[string]objects.Hash, error) {
	return r.remote.Fetch(ctx, func(offer remote.Offer) remote.Request {
		request := remote.Request{Depth: 1, CommitsOnly: true}
		for _, name := range slices.Sorted(maps.Keys(offer.Branches)) {
			tip := offer.Branches[name]
			// The default branch holds the source, and may be large.
			if tip != offer.Head && !slices.Contains(request.Wants, tip) && len(request.Wants) < mostBranches {
				request.Wants = append(request.Wants, tip)
			}
		}
		return request
	})
}

func (r *remoteBranches) advance(ctx context.Context, name string, old, next objects.Hash, fresh objects.Memory) error {
	if err := r.remote.Push(ctx, name, old, next, fresh); err != nil {
		return err
	}
	r.track(name, old, next, fresh)
	return nil
}

// track moves a remote-tracking branch that was up to date, as git push would, so that the next diff is right.
// It ignores errors, because the push has happened whatever comes of this.
func (r *remoteBranches) track(name string, old, next objects.Hash, fresh objects.Memory) {
	ref, certain := r.trackingRef(name)
	if !certain || old.IsZero() || name != r.Fleet.Branch {
		return
	}
	tracking, _ := r.clone.Ref(ref)
	if tracking == old && r.clone.Write(fresh) == nil {
		_ = r.clone.Update(ref, old, next)
	}
}
