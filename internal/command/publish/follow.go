package publish

import (
	"context"
	"errors"
	"strings"

	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/git/objects"
)

// Revision is the fleet's folder in one commit of the hydrated branch.
type Revision struct {
	// Commit is empty for the empty tree that comes before the branch's first commit.
	Commit string
	Tree   *hydrated.Tree
	// Source is empty for a commit that garboard did not make for this fleet.
	Source string
	// Prepares marks the first step of a change, and Reverts a commit that takes a batch of a rollout back.
	Prepares, Reverts bool
}

// Follower reads a server's hydrated branch again and again, and fetches only what is new.
type Follower struct {
	checkout *checkout
	reader   *hydrated.Reader
	// fetchedDepth is how far back the server has been asked for whole commits.
	fetchedDepth int
}

// Follow contacts nothing yet.
func Follow(source Source) (*Follower, error) {
	if err := checkBranchName(source.Fleet.Branch); err != nil {
		return nil, err
	}
	c := openCheckout(source)
	if _, err := c.useRemote(); err != nil {
		c.close()
		return nil, err
	}
	return &Follower{checkout: c, reader: hydrated.NewReader(c.draft)}, nil
}

// Close releases the clone.
func (f *Follower) Close() { f.checkout.close() }

// History returns the tip and its first parents, as many as depth in all unless the branch is shorter.
func (f *Follower) History(ctx context.Context, depth int) ([]Revision, error) {
	c := f.checkout
	tips, err := c.branches.load(ctx, []string{c.Fleet.Branch})
	if err != nil {
		return nil, err
	}
	revisions, err := f.walk(tips[0], depth)
	// A partial clone may have a commit and its folders, but not its files.
	mayLackFiles := c.clone != nil && c.clone.Partial() && depth > f.fetchedDepth && !tips[0].IsZero()
	if !errors.Is(err, objects.ErrMissing) && !mayLackFiles {
		return revisions, err
	}

	if err := c.branches.loadTrees(ctx, tips[0], depth); err != nil {
		return nil, err
	}
	f.fetchedDepth = depth
	return f.walk(tips[0], depth)
}

func (f *Follower) walk(hash objects.Hash, depth int) ([]Revision, error) {
	c := f.checkout
	var revisions []Revision
	for len(revisions) < depth {
		if hash.IsZero() {
			return append(revisions, Revision{Tree: f.reader.Tree(hash)}), nil
		}
		commit, err := objects.ReadCommit(c.draft, hash)
		if err != nil {
			return nil, err
		}
		folder, err := c.readPublished(hash, "branch "+c.Fleet.Branch)
		if err != nil {
			return nil, err
		}
		revision := Revision{
			Commit:   hash.String(),
			Tree:     f.reader.Tree(folder.folder),
			Prepares: strings.HasPrefix(commit.Message, prepareSubject),
			Reverts:  strings.HasPrefix(commit.Message, revertSubject),
		}
		if recorded := c.trailersOf(commit.Message); recorded != nil {
			revision.Source = recorded.source
		}
		revisions = append(revisions, revision)

		hash = objects.Hash{}
		if len(commit.ParentHashes) > 0 {
			hash = commit.ParentHashes[0]
		}
	}
	return revisions, nil
}
