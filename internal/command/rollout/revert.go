package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/command/diff/predict"
	"github.com/garboard/garboard/internal/command/publish"
	"github.com/garboard/garboard/internal/command/rollout/hub"
	"github.com/garboard/garboard/internal/refusal"
	"github.com/garboard/garboard/internal/words"
)

// stop ends a rollout whose batch is not healthy, after it has put that batch back if it was asked to.
func (r *rollout) stop(ctx context.Context, failure *halt) error {
	r.record(failure.batch, Failed, "")
	if !r.Revert {
		return &refusal.Error{Cause: failure}
	}

	r.progress.say("%v", failure)
	hint, err := r.revert(ctx, failure)
	if err != nil && !refusal.Is(err) {
		return fmt.Errorf("%w; %s: %w", failure, hint, err)
	}
	if err != nil {
		hint += ": " + err.Error()
	}
	return &refusal.Error{Cause: failure, Hint: hint}
}

// revert returns what became of the batch, in words that an error can follow.
func (r *rollout) revert(ctx context.Context, failure *halt) (string, error) {
	const nothing = "nothing was put back"
	commits := r.commitsToRevert(failure)
	if len(commits) == 0 {
		return nothing, refusal.Errorf("this source commit has not changed what failed")
	}
	clusters := r.clustersToRevert(commits, failure)
	options := r.only(clusters)
	options.Restore = &r.history[r.beforeSteps(slices.Max(commits), clusters)].Commit

	if err := r.checkRevert(ctx, options, failure.live); err != nil {
		return nothing, err
	}
	outcome, err := r.publishRevert(ctx, options)
	if err != nil {
		return nothing, err
	}
	r.record(failure.batch, Reverted, outcome.Commit)
	r.progress.say("%s: put back %s in %.10s", failure.batch.label(), words.List(clusters), outcome.Commit)

	clear(r.watched)
	clear(r.unhealthyBefore)
	r.watch(clusters, outcome.Commit)
	done := "the change was taken back from " + words.List(clusters)
	err = r.awaitRevert(ctx, failure.batch, clusters)
	if unhealed, ok := errors.AsType[*halt](err); ok {
		return done + ", but that has not healed it", refusal.Errorf("%s", unhealed.worst())
	}
	if err != nil {
		return done + ", but garboard could not see whether that healed it", err
	}
	return done + ", and all is healthy again there", nil
}

func isRevert(commit *revision) bool { return commit.Reverts }

func (r *rollout) awaitRevert(ctx context.Context, batch *Batch, clusters []string) error {
	parents := func() []*target { return r.targetsOfParents(clusters, isRevert) }
	if err := r.await(ctx, wait{batch: batch, goal: configured, targets: parents, isBrief: true}); err != nil {
		return err
	}
	addons := func() []*target { return r.targetsOfRevert(clusters) }
	return r.await(ctx, wait{batch: batch, goal: healed, targets: addons})
}

// commitsToRevert returns the indexes of this source's commits that last changed what failed.
// The branch says which they are, since an earlier run may have made them.
func (r *rollout) commitsToRevert(failure *halt) []int {
	isChange := func(commit *revision) bool { return r.isOwn(commit) && !commit.Reverts }
	var commits []int
	for _, each := range failure.unready {
		if each.target.isRoot {
			if index := r.history.latestHubChange(each.target.hub, isChange); index >= 0 {
				commits = append(commits, index)
			}
			continue
		}
		place := each.target.place
		for _, index := range r.history.latestChanges([]string{place.Cluster}, isChange) {
			if slices.Contains(r.history.changes(index, place.Cluster), place) {
				commits = append(commits, index)
				break
			}
		}
	}
	return commits
}

// beforeSteps returns the index of the commit before a change to some clusters, and before the steps that prepared it.
func (r *rollout) beforeSteps(index int, clusters []string) int {
	before := index + 1
	isStep := func(commit *revision) bool { return r.isOwn(commit) && commit.Prepares }
	if steps := r.history[before:].latestChanges(clusters, isStep); len(steps) > 0 {
		before += slices.Max(steps) + 1
	}
	return before
}

// clustersToRevert returns the batches of some commits. A hub's projects go back with the cluster that waited for them.
func (r *rollout) clustersToRevert(commits []int, failure *halt) []string {
	var clusters []string
	for _, cluster := range r.clusters {
		isChanged := func(index int) bool { return len(r.history.changes(index, cluster.Name)) > 0 }
		isItsRoot := func(each result) bool { return each.target.isRoot && each.target.place.Cluster == cluster.Name }
		if slices.ContainsFunc(commits, isChanged) || slices.ContainsFunc(failure.unready, isItsRoot) {
			clusters = append(clusters, cluster.Name)
		}
	}
	return clusters
}

func (r *rollout) publishRevert(ctx context.Context, options publish.Options) (*publish.Outcome, error) {
	outcome, err := r.publish(ctx, options)
	if err != nil {
		return nil, err
	}
	if outcome.Status == publish.Blocked {
		return nil, refusal.Errorf("going back is refused, as the findings say")
	}
	return outcome, nil
}

// checkRevert fails if an API server would refuse the way back, as for a claim that has grown.
// An object that never took the change is as it was, whatever going back would mean for it.
func (r *rollout) checkRevert(ctx context.Context, options publish.Options, live map[address]*hub.Application) error {
	options.DryRun = true
	outcome, err := r.publishRevert(ctx, options)
	if err != nil {
		return err
	}
	for _, change := range outcome.Changes {
		for _, effect := range change.Effects {
			if effect.Effect != predict.Refused {
				continue
			}
			for _, cluster := range effect.Clusters {
				if !r.isOutOfSync(live, cluster, change) {
					return refusal.Errorf("%s would refuse to change %s back", cluster, change.Identity)
				}
			}
		}
	}
	return nil
}

func (r *rollout) isOutOfSync(live map[address]*hub.Application, cluster string, change diff.Change) bool {
	owner := r.history.current(hydrated.Place{Cluster: cluster, Addon: change.Addon})
	if owner == nil || live[owner.address] == nil {
		return false
	}
	resource, listed := live[owner.address].Resource(hub.Object(change.Identity))
	return listed && resource.Status == "OutOfSync"
}

func (r *rollout) targetsOfRevert(clusters []string) []*target {
	var targets []*target
	for _, cluster := range clusters {
		places, depth := r.history.placesChanged(cluster, isRevert)
		targets = append(targets, r.history.targets(sortedPlaces(places), depth)...)
	}
	return withoutParents(targets)
}
