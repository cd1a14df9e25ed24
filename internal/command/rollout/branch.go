package rollout

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/garboard/garboard/internal/command/publish"
	"github.com/garboard/garboard/internal/refusal"
	"github.com/garboard/garboard/internal/tree"
)

// withGit outlasts an outage of the git host. Its errors do not say which would pass, so all count as one.
func withGit[T any](ctx context.Context, r *rollout, action func() (T, error)) (result T, err error) {
	err = r.outlast(ctx, func(error) bool { return true }, func() (err error) {
		result, err = action()
		return err
	})
	return result, err
}

func (r *rollout) publish(ctx context.Context, options publish.Options) (*publish.Outcome, error) {
	return withGit(ctx, r, func() (*publish.Outcome, error) { return publish.Publish(ctx, options) })
}

// only returns the options that publish some clusters.
func (r *rollout) only(clusters []string) publish.Options {
	options := r.Publish
	options.Only = clusters
	return options
}

func (r *rollout) isOwn(commit *revision) bool { return commit.Source == r.source }

// refresh reads the branch again. It fails if something else has changed a cluster that this run relies on.
func (r *rollout) refresh(ctx context.Context) error {
	read := func() ([]publish.Revision, error) { return r.follower.History(ctx, r.depth) }
	for {
		revisions, err := withGit(ctx, r, read)
		if err != nil {
			return err
		}
		r.history = r.history.update(revisions)
		if r.reachesFarEnough() || r.depth >= mostDepth {
			return r.checkWatched()
		}
		r.depth *= 2
	}
}

// reachesFarEnough reports whether the history has what came before this rollout's commits.
// Another fleet on the same branch can push them far back.
func (r *rollout) reachesFarEnough() bool {
	oldest := r.history[len(r.history)-1]
	if oldest.Commit == "" {
		return true
	}
	for _, commit := range r.watched {
		if !slices.ContainsFunc(r.history, func(each *revision) bool { return each.Commit == commit }) {
			return false
		}
	}

	// The records name this source commit only from its first publish on.
	marker := oldest.Tree.Entry(tree.Marker)
	if !marker.Exists() {
		return true
	}
	isRecorded := oldest.Tree.Mentions(marker.Hash, r.source)
	hasPublish := slices.ContainsFunc(r.history, func(each *revision) bool { return each.Source != "" })
	return hasPublish && !isRecorded && !r.isOwn(oldest)
}

// watch makes it an error for anything but this rollout's own steps to change some clusters after a commit.
// Their health would then say nothing about this change.
func (r *rollout) watch(clusters []string, commit string) {
	for _, cluster := range clusters {
		r.watched[cluster] = commit
	}
}

func (r *rollout) checkWatched() error {
	for _, cluster := range slices.Sorted(maps.Keys(r.watched)) {
		for index, commit := range r.history {
			if commit.Commit == r.watched[cluster] {
				break
			}
			isForeign := !r.isOwn(commit) || commit.Reverts
			if isForeign && len(r.history.changes(index, cluster)) > 0 {
				return takenOver(commit, cluster)
			}
		}
	}
	return r.history.tip().Err()
}

func takenOver(commit *revision, cluster string) error {
	origin := fmt.Sprintf("from source commit %.10s", commit.Source)
	switch {
	case commit.Reverts:
		origin = "another rollout's revert"
	case commit.Source == "":
		origin = "which garboard did not make"
	}
	message := fmt.Sprintf("commit %.10s, %s, has changed %s during this rollout", commit.Commit, origin, cluster)
	return refusal.New(message, "a rollout of the newest commit takes over from here")
}
