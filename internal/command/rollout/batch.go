package rollout

import (
	"context"
	"errors"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/command/diff/format"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/command/diff/predict"
	"github.com/garboard/garboard/internal/command/publish"
	"github.com/garboard/garboard/internal/command/rollout/hub"
	"github.com/garboard/garboard/internal/fields"
	"github.com/garboard/garboard/internal/refusal"
	"github.com/garboard/garboard/internal/words"
)

// move publishes one batch, step by step, and waits until it is healthy.
func (r *rollout) move(ctx context.Context, batch *Batch) error {
	rehearsal, err := r.rehearse(ctx, batch)
	if err != nil {
		return err
	}
	if err := r.readBefore(ctx, batch); err != nil {
		return err
	}
	if err := r.prepare(ctx, batch, rehearsal); err != nil {
		return err
	}

	outcome, err := r.publishBatch(ctx, batch, r.only(batch.Clusters))
	if err != nil {
		return err
	}
	clusters := words.List(batch.Clusters)
	if outcome.Status == publish.Unchanged {
		r.progress.say("%s: %s published already", batch.label(), clusters)
		for _, cluster := range batch.Clusters {
			r.upToDate[cluster] = true
		}
	} else {
		const line = "%s: published %.10s to %s (%s)"
		r.progress.say(line, batch.label(), outcome.Commit, clusters, format.Headline(outcome.Summary))
	}
	r.record(batch, Published, outcome.Commit)
	r.watch(batch.Clusters, outcome.Commit)
	if err := r.awaitParents(ctx, batch); err != nil {
		return err
	}
	return r.soak(ctx, batch)
}

func (r *rollout) record(batch *Batch, status Status, commit string) {
	batch.Status = status
	if commit != "" {
		batch.Commit = commit
	}
	if !slices.Contains(r.report.Batches, batch) {
		r.report.Batches = append(r.report.Batches, batch)
	}
}

func (r *rollout) refuse(batch *Batch) error {
	r.record(batch, Refused, "")
	return refusal.Errorf("%s is refused for %s, as the findings say", batch.label(), words.List(batch.Clusters))
}

func (r *rollout) publishBatch(ctx context.Context, batch *Batch, options publish.Options) (*publish.Outcome, error) {
	outcome, err := r.publish(ctx, options)
	if err != nil {
		return nil, err
	}
	if outcome.Status == publish.Blocked {
		return nil, r.refuse(batch)
	}
	return outcome, nil
}

// rehearse fails for a change that would be refused even after its steps, so that none is published in vain.
func (r *rollout) rehearse(ctx context.Context, batch *Batch) (*publish.Rehearsal, error) {
	options := r.only(batch.Clusters)
	rehearsal, err := withGit(ctx, r, func() (*publish.Rehearsal, error) { return publish.Rehearse(ctx, options) })
	isError := func(finding model.Diagnostic) bool { return finding.Severity == model.Error }
	if err != nil || !slices.ContainsFunc(rehearsal.Diagnostics, isError) {
		return rehearsal, err
	}

	// The findings against the branch as it is come first, since they are those that diff shows.
	options.DryRun = true
	if _, err := r.publishBatch(ctx, batch, options); err != nil {
		return nil, err
	}
	if options.Blocks(rehearsal.Diagnostics) {
		return nil, r.refuse(batch)
	}
	return rehearsal, nil
}

// readBefore makes sure that a batch can be watched before it is published, and notes what is unhealthy already.
func (r *rollout) readBefore(ctx context.Context, batch *Batch) error {
	locations := map[location]bool{}
	r.history.addHubsOf(batch.Clusters, locations)
	for _, cluster := range r.clusters {
		if batch.has(cluster.Name) {
			r.history.addHubsOf([]string{cluster.Hub}, locations)
		}
	}

	live, err := r.readHubs(ctx, locations)
	clear(r.unhealthyBefore)
	for address, application := range live {
		if health := application.Status.Health.Status; health != hub.Healthy {
			r.unhealthyBefore[address] = health
		}
	}
	return err
}

// prepare publishes each step that must come first, and waits until it has synced.
// It also waits for a step that it finds published, since whoever published that may have been killed.
func (r *rollout) prepare(ctx context.Context, batch *Batch, rehearsal *publish.Rehearsal) error {
	options := r.only(batch.Clusters)
	options.Prepare = true
	targets := func() []*target { return r.targetsOfSteps(batch.Clusters, rehearsal.Changes) }
	needsStep := len(rehearsal.Steps) > 0

	for range publish.MostSteps + 1 {
		if needsStep {
			outcome, err := r.publishBatch(ctx, batch, options)
			if err != nil {
				return err
			}
			needsStep = outcome.Status == publish.Published
			if needsStep {
				r.record(batch, Published, outcome.Commit)
				r.watch(batch.Clusters, outcome.Commit)
				r.saySteps(batch, "first step:", outcome.Steps)
			}
		}
		if err := r.await(ctx, wait{batch: batch, goal: applied, targets: targets}); err != nil || !needsStep {
			return err
		}
	}
	return errors.New("the change still needs a step after " + words.Count(publish.MostSteps, "step"))
}

func (r *rollout) saySteps(batch *Batch, lead string, steps []diff.Step) {
	for _, step := range steps {
		clusters := slices.DeleteFunc(slices.Clone(step.Clusters), func(name string) bool { return !batch.has(name) })
		if len(clusters) > 0 {
			r.progress.say("%s: %s %s (%s)", batch.label(), lead, step.Message, words.List(clusters))
		}
	}
}

// targetsOfSteps returns the Applications that must have synced what is published before a change is safe.
func (r *rollout) targetsOfSteps(clusters []string, changes []diff.Change) []*target {
	var places []hydrated.Place
	for _, cluster := range clusters {
		prepared, _ := r.history.placesChanged(cluster, func(commit *revision) bool { return commit.Prepares })
		places = append(places, prepared...)
	}
	// An ordinary publish can be a first step too, such as one that sets onRemove: "orphan".
	for _, change := range changes {
		for _, effect := range change.Effects {
			isHandedOver := change.Action == fields.Removed && effect.Effect == predict.Updated
			if change.Addon == "" || !isHandedOver && !effect.Reason.AssumesSynced() {
				continue
			}
			for _, cluster := range effect.Clusters {
				places = append(places, hydrated.Place{Cluster: cluster, Addon: change.Addon})
			}
		}
	}

	var targets []*target
	for _, place := range sortedPlaces(places) {
		if current := r.history.current(place); current != nil {
			targets = append(targets, current)
		}
	}
	return targets
}

func isHeld(cluster diff.ClusterState, addon string) bool {
	_, ownHold := cluster.HeldAddons[addon]
	return cluster.Held || ownHold
}

// targetsOfChange returns the Applications by which some clusters are judged: those that this source commit changed,
// and those of any addon that waits for another cluster. An earlier commit may have left that one broken here.
func (r *rollout) targetsOfChange(clusters []string) []*target {
	pending := map[string]bool{}
	for _, cluster := range r.clusters {
		for _, addon := range cluster.Pending {
			if !isHeld(cluster, addon) {
				pending[addon] = true
			}
		}
	}

	var targets []*target
	for _, cluster := range r.clusters {
		if !slices.Contains(clusters, cluster.Name) {
			continue
		}
		places, depth := r.history.placesChanged(cluster.Name, r.isOwn)
		for addon := range pending {
			places = append(places, hydrated.Place{Cluster: cluster.Name, Addon: addon})
		}
		places = slices.DeleteFunc(places, func(place hydrated.Place) bool {
			selects := r.Publish.Selects
			return isHeld(cluster, place.Addon) || selects != nil && !selects(place.Cluster, place.Addon)
		})
		targets = append(targets, r.history.targets(sortedPlaces(places), depth)...)
	}
	return withoutParents(targets)
}

// withoutParents drops a cluster's own Application, unless it is to be gone.
func withoutParents(targets []*target) []*target {
	return slices.DeleteFunc(targets, func(t *target) bool { return t.place.Addon == "" && !t.removed })
}

// dryRun checks all that waits as one change, since a later batch may need what an earlier one publishes.
func (r *rollout) dryRun(ctx context.Context) error {
	batches := r.batches()
	if len(batches) == 0 {
		r.sayEnd()
		return nil
	}
	all := &Batch{}
	for _, batch := range batches {
		all.Clusters = append(all.Clusters, batch.Clusters...)
	}
	rehearsal, err := r.rehearse(ctx, all)
	if err != nil {
		return err
	}
	options := r.only(all.Clusters)
	if options.Blocks(rehearsal.Diagnostics) {
		return r.refuse(all)
	}
	options.Prepare = len(rehearsal.Steps) > 0
	if _, err := r.publishBatch(ctx, all, options); err != nil {
		return err
	}

	for _, batch := range batches {
		r.record(batch, WouldPublish, "")
		r.saySteps(batch, "would first", rehearsal.Steps)
		r.progress.say("%s: would publish %s%s", batch.label(), words.List(batch.Clusters), r.describe(batch))
	}
	return nil
}

func (r *rollout) describe(batch *Batch) string {
	var addons []string
	for _, cluster := range r.clusters {
		for _, addon := range cluster.Pending {
			if batch.has(cluster.Name) && !isHeld(cluster, addon) {
				addons = append(addons, addon)
			}
		}
	}
	if len(addons) == 0 {
		return " (no addon changes)"
	}
	slices.Sort(addons)
	text := " (" + words.List(slices.Compact(addons)) + ")"
	if soak := r.stage(batch.Stage).Soak; soak > 0 {
		text += ", and soak for " + soak.String()
	}
	return text
}
