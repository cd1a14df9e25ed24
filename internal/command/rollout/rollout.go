// Package rollout takes a compiled fleet through its stages: it publishes a batch of clusters, waits until Argo CD
// has made them healthy, and goes on. Each turn starts from what the branch and the hubs say, so a run that was
// killed needs no record to resume.
package rollout

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/command/publish"
	"github.com/garboard/garboard/internal/command/rollout/hub"
	"github.com/garboard/garboard/internal/stage"
	"github.com/garboard/garboard/internal/suggest"
	"github.com/garboard/garboard/internal/words"
)

// Options say how to roll out.
type Options struct {
	// Publish is for each batch. It must push, and its Blocks gets the findings of all of them.
	Publish publish.Options
	Access  hub.Access
	// Until is the last stage to move; empty for all.
	Until string
	// Timeout bounds each wait for Argo CD, less its soak.
	Timeout  time.Duration
	Revert   bool
	Progress io.Writer
}

type rollout struct {
	Options
	timing   timing
	report   *Report
	progress *progress
	hubs     *hubs

	follower *publish.Follower
	history  history
	depth    int
	// source is the commit that is rolled out.
	source string
	// clusters are those of the latest survey, in the order of their turns.
	clusters []diff.ClusterState

	// watched has the commit from which on each cluster must stay as this rollout has it.
	watched map[string]string
	// soaked has the clusters that have passed in this run, and upToDate those for which a publish changed nothing.
	soaked, upToDate map[string]bool
	// unhealthyBefore has the health of the Applications that were not Healthy when their batch began.
	unhealthyBefore map[address]string
	// spared is shared by the judges of all waits.
	spared map[ownedObject]bool
}

// Run rolls out, or with Publish.DryRun says what it would do. The report is never nil.
// A batch that fails or is refused gives a refusal; any other error is the environment's.
func Run(ctx context.Context, options Options) (*Report, error) {
	r := &rollout{
		Options:         options,
		timing:          timingFor(options.Timeout),
		report:          &Report{Batches: []*Batch{}},
		progress:        newProgress(options.Progress),
		hubs:            newHubs(options.Access),
		depth:           firstDepth,
		watched:         map[string]string{},
		soaked:          map[string]bool{},
		upToDate:        map[string]bool{},
		unhealthyBefore: map[address]string{},
		spared:          map[ownedObject]bool{},
	}
	if err := r.checkUntil(); err != nil {
		return r.report, err
	}
	var err error
	r.follower, err = publish.Follow(options.Publish.Source)
	if err != nil {
		return r.report, err
	}
	defer r.follower.Close()

	err = r.run(ctx)
	if failure, ok := errors.AsType[*halt](err); ok {
		err = r.stop(ctx, failure)
	}
	return r.report, err
}

func (r *rollout) checkUntil() error {
	stages := r.Publish.Fleet.Stages
	if r.Until == "" || stage.Index(stages, r.Until) >= 0 {
		return nil
	}
	names := stage.Names(stages)
	message := fmt.Sprintf("--until %q is not a stage of the fleet", r.Until)
	if hint := suggest.Hint(r.Until, names); hint != "" {
		message += "; " + hint
	}
	return errors.New(message)
}

func (r *rollout) run(ctx context.Context) error {
	// A wrong address or token is likelier at the start than an outage is.
	outage := r.timing.outage
	r.timing.outage = min(outage, firstContact)
	tip, err := r.survey(ctx)
	if err != nil {
		return err
	}
	r.timing.outage = outage

	r.sayHolds()
	r.saySkippedStages()
	if r.Publish.DryRun {
		return r.dryRun(ctx)
	}
	for {
		batches := r.batches()
		last := r.Until
		if len(batches) > 0 {
			last = batches[0].Stage
		}
		if err := r.checkEarlier(ctx, last, tip); err != nil {
			return err
		}
		if len(batches) == 0 {
			r.sayEnd()
			return nil
		}

		if err := r.move(ctx, batches[0]); err != nil {
			return err
		}
		tip, err = r.survey(ctx)
		if err != nil {
			return err
		}
	}
}

// survey finds where the clusters stand, and returns the commit of which that is true.
func (r *rollout) survey(ctx context.Context) (tip string, err error) {
	state, err := withGit(ctx, r, func() (*publish.State, error) { return publish.Survey(ctx, r.Publish) })
	if err != nil {
		return "", err
	}
	r.clusters, r.source = state.Clusters, state.SourceCommit
	return state.Tip, r.refresh(ctx)
}

func (r *rollout) isWaiting(cluster diff.ClusterState) bool {
	return cluster.Waiting && !r.upToDate[cluster.Name]
}

// stage returns the zero Stage in a fleet that has none.
func (r *rollout) stage(name string) model.Stage {
	if i := stage.Index(r.Publish.Fleet.Stages, name); i >= 0 {
		return r.Publish.Fleet.Stages[i]
	}
	return model.Stage{}
}

// group returns the chosen clusters up to a stage, in batches. An empty last stands for all stages.
func (r *rollout) group(last string, chosen func(diff.ClusterState) bool, size func(model.Stage) int) []*Batch {
	var batches []*Batch
	current := &Batch{}
	for _, cluster := range r.clusters {
		isLater := last != "" && stage.Later(r.Publish.Fleet.Stages, last, cluster.Stage) != last
		if isLater || !chosen(cluster) {
			continue
		}
		isFull := len(current.Clusters) == size(r.stage(cluster.Stage))
		if len(batches) == 0 || current.Stage != cluster.Stage || isFull {
			current = &Batch{Stage: cluster.Stage}
			batches = append(batches, current)
		}
		current.Clusters = append(current.Clusters, cluster.Name)
	}
	return batches
}

// batches returns those that are still to be published.
func (r *rollout) batches() []*Batch {
	return r.group(r.Until, r.isWaiting, func(s model.Stage) int { return s.Batch })
}

// checkEarlier judges the clusters up to a stage for which nothing waits. That nothing waits says only that they
// were published, not that they took it well.
func (r *rollout) checkEarlier(ctx context.Context, last, tip string) error {
	isPublished := func(cluster diff.ClusterState) bool { return !r.isWaiting(cluster) }
	stages := r.group(last, isPublished, func(model.Stage) int { return 0 })
	for _, batch := range stages {
		r.watch(batch.Clusters, tip)
	}

	for _, batch := range stages {
		fresh := slices.DeleteFunc(slices.Clone(batch.Clusters), func(cluster string) bool { return r.soaked[cluster] })
		if err := r.awaitParents(ctx, &Batch{Stage: batch.Stage, Clusters: fresh}); err != nil {
			return err
		}
		if err := r.verify(ctx, &Batch{Stage: batch.Stage, Clusters: fresh}); err != nil {
			return err
		}
	}
	for _, batch := range stages {
		targets := func() []*target { return r.targetsOfChange(batch.Clusters) }
		if err := r.await(ctx, wait{batch: batch, targets: targets, isBrief: true}); err != nil {
			return err
		}
	}
	return nil
}

// verify waits for clusters that an earlier run has published, and reports them if there is anything to wait for.
func (r *rollout) verify(ctx context.Context, batch *Batch) error {
	var involved []string
	for _, t := range r.targetsOfChange(batch.Clusters) {
		involved = append(involved, t.place.Cluster)
	}
	if len(involved) == 0 {
		return nil
	}
	batch.Clusters = slices.Compact(involved)
	r.record(batch, Published, "")
	r.progress.say("%s: checking %s, published before", batch.label(), words.List(batch.Clusters))
	return r.soak(ctx, batch)
}

// soak waits for a batch that is published.
func (r *rollout) soak(ctx context.Context, batch *Batch) error {
	targets := func() []*target { return r.targetsOfChange(batch.Clusters) }
	w := wait{batch: batch, targets: targets, soak: r.stage(batch.Stage).Soak, resumed: batch.Commit == ""}
	if err := r.await(ctx, w); err != nil {
		return err
	}
	batch.Status = Healthy
	for _, cluster := range batch.Clusters {
		r.soaked[cluster] = true
	}
	return nil
}

func (r *rollout) sayHolds() {
	for _, cluster := range r.clusters {
		if cluster.Held {
			r.progress.say("%s is held: %s", cluster.Name, cluster.Hold)
		}
		for _, addon := range cluster.Pending {
			if reason, isHeld := cluster.HeldAddons[addon]; isHeld {
				r.progress.say("%s on %s is held: %s", addon, cluster.Name, reason)
			}
		}
	}
}

// saySkippedStages keeps a selection from passing for a rollout that the earlier stages have vouched for.
func (r *rollout) saySkippedStages() {
	if r.Publish.Rendered == nil || len(r.clusters) == 0 {
		return
	}
	stages := r.Publish.Fleet.Stages
	first := stage.Index(stages, r.clusters[0].Stage)
	var skipped []string
	for _, cluster := range r.Publish.Clusters {
		if stage.Index(stages, stage.Of(stages, cluster.Labels)) < first && !r.Publish.Rendered(cluster.Name) {
			skipped = append(skipped, cluster.Name)
		}
	}
	if len(skipped) > 0 {
		r.progress.say("not checking %s: the stages before %s are outside the selection",
			words.List(skipped), stages[first].Name)
	}
}

func (r *rollout) sayEnd() {
	var waiting []string
	for _, cluster := range r.clusters {
		if r.isWaiting(cluster) {
			waiting = append(waiting, cluster.Name)
		}
	}
	switch {
	case len(waiting) > 0:
		r.progress.say("rolled out as far as stage %s; still waiting: %s", r.Until, words.List(waiting))
	case len(r.report.Batches) == 0:
		r.progress.say("nothing to roll out")
	default:
		r.progress.say("rolled out %.10s", r.source)
	}
}
