package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/garboard/garboard/internal/command/rollout/hub"
	"github.com/garboard/garboard/internal/refusal"
	"github.com/garboard/garboard/internal/words"
)

// firstContact is how long the git host may fail to answer at the start.
const firstContact = 10 * time.Second

// timing holds the durations that no flag sets.
type timing struct {
	// poll is the longest pause between two looks at a hub.
	poll time.Duration
	// settle is the shortest soak. A controller can take a moment to report that a change has hurt.
	settle time.Duration
	// grace is how long an Application may be Degraded, or its sync have failed, before the rollout stops.
	grace time.Duration
	// outage is how long a hub or the git host may fail to answer.
	outage time.Duration
}

func timingFor(timeout time.Duration) timing {
	return timing{
		poll:   min(5*time.Second, timeout/2),
		settle: 2 * time.Second,
		grace:  time.Minute,
		outage: min(2*time.Minute, timeout),
	}
}

// result is a target with its verdict at one look.
type result struct {
	target *target
	verdict
}

// wait is one wait for some Applications.
type wait struct {
	batch *Batch
	goal  goal
	// targets is asked again whenever the branch moves.
	targets func() []*target
	soak    time.Duration
	// resumed lets the time count for which the hub says that the targets have been healthy.
	resumed bool
	// isBrief is for targets that need one good look, and no mention if they pass it.
	isBrief bool
}

// halt is the end of a wait whose targets did not become ready.
type halt struct {
	batch *Batch
	cause string
	// unready has the worst first.
	unready []result
	live    map[address]*hub.Application
}

func (h *halt) Error() string { return h.batch.label() + " " + h.cause + ": " + h.worst() }

func (h *halt) worst() string {
	first := h.unready[0]
	where := "cluster " + first.target.place.Cluster
	if first.target.isRoot {
		where = "hub " + first.target.hub
	}
	text := fmt.Sprintf("Application %s on %s %s", first.target.name, where, first.reason)
	if others := len(h.unready) - 1; others > 0 {
		text += fmt.Sprintf(" (and %s not ready)", words.Count(others, "other"))
	}
	return oneLine(text)
}

// stopwatch follows one wait from look to look.
type stopwatch struct {
	started time.Time
	// readySince is zero while a target is not ready.
	readySince time.Time
	wasReady   bool
	// failingSince has the targets that are failing now.
	failingSince map[address]time.Time
	// transitions has each target's last change of health, which shows a dip between two looks.
	transitions map[address]time.Time
}

// await returns once every target has been ready for the whole soak without a break.
func (r *rollout) await(ctx context.Context, w wait) error {
	defer r.progress.erase()
	judge := &judge{goal: w.goal, spared: r.spared}
	watch := &stopwatch{
		started:      time.Now(),
		failingSince: map[address]time.Time{},
		transitions:  map[address]time.Time{},
	}
	var targets []*target
	tip := ""
	for {
		lookStarted := time.Now()
		if err := r.refresh(ctx); err != nil {
			return err
		}
		if targets == nil || tip != r.history[0].Commit {
			targets = w.targets()
			tip = r.history[0].Commit
		}
		if len(targets) == 0 {
			return r.history.tip().Err()
		}
		results, err := r.look(ctx, judge, targets)
		if err != nil {
			return err
		}

		wasReady := watch.wasReady
		watch.record(results, judge.live)
		remaining := r.remainingSoak(w, watch, targets, judge.live)
		isReady := !watch.readySince.IsZero()
		if isReady && w.isBrief {
			return nil
		}
		r.progress.show(heading(w, watch, remaining), results)
		if isReady && remaining <= 0 {
			return nil
		}
		if isReady && !wasReady && remaining > r.timing.settle {
			r.progress.say("%s: soaking for %s", w.batch.label(), remaining.Round(time.Second))
		}
		if cause := r.causeToHalt(w, watch); cause != "" {
			return &halt{batch: w.batch, cause: cause, unready: r.explain(ctx, judge, results), live: judge.live}
		}

		// Quick changes are seen soon, and a hub that is slow to answer is asked less often.
		pause := min(r.timing.poll, r.timing.poll/25+time.Since(watch.started)/10)
		if err := sleep(ctx, max(pause, time.Since(lookStarted))); err != nil {
			return err
		}
	}
}

func heading(w wait, watch *stopwatch, remaining time.Duration) string {
	if watch.readySince.IsZero() {
		waited := time.Since(watch.started).Round(time.Second)
		return fmt.Sprintf("%s: waiting for Argo CD, %s so far", w.batch.label(), waited)
	}
	return fmt.Sprintf("%s: soaking, %s to go", w.batch.label(), remaining.Round(time.Second))
}

func (r *rollout) look(ctx context.Context, judge *judge, targets []*target) ([]result, error) {
	var err error
	judge.live, err = r.readHubs(ctx, locationsOf(targets))
	if err != nil {
		return nil, err
	}
	results := make([]result, len(targets))
	for i, t := range targets {
		results[i] = result{t, judge.verdict(t)}
	}
	return results, r.history.tip().Err()
}

func (s *stopwatch) record(results []result, live map[address]*hub.Application) {
	now := time.Now()
	allReady := true
	for _, each := range results {
		address := each.target.address
		allReady = allReady && each.state == ready
		if each.state != failing {
			delete(s.failingSince, address)
		} else if s.failingSince[address].IsZero() {
			s.failingSince[address] = now
		}

		if application := live[address]; application != nil && !each.target.removed {
			transition := application.Status.Health.LastTransitionTime
			if !transition.Equal(s.transitions[address]) {
				s.readySince = time.Time{}
			}
			s.transitions[address] = transition
		}
	}

	if !allReady {
		s.readySince = time.Time{}
	} else if s.readySince.IsZero() {
		s.readySince, s.wasReady = now, true
	}
}

func (r *rollout) remainingSoak(
	w wait, watch *stopwatch, targets []*target, live map[address]*hub.Application,
) time.Duration {
	if w.goal == applied || w.goal == configured {
		return 0
	}
	observed := time.Since(watch.readySince)
	soaked := observed
	if w.resumed {
		soaked = max(observed, reportedSoak(targets, live))
	}
	return max(w.soak-soaked, r.timing.settle-observed)
}

// reportedSoak returns for how long the hubs say that all targets have been healthy. It is 0 if one cannot tell.
func reportedSoak(targets []*target, live map[address]*hub.Application) time.Duration {
	var soaks []time.Duration
	for _, t := range targets {
		application := live[t.address]
		if t.removed || application == nil || application.HealthySince().IsZero() {
			return 0
		}
		soaks = append(soaks, time.Since(application.HealthySince()))
	}
	return slices.Min(soaks)
}

// causeToHalt returns "" while the wait may go on.
func (r *rollout) causeToHalt(w wait, watch *stopwatch) string {
	for _, since := range watch.failingSince {
		if watch.wasReady {
			return "failed during its soak"
		}
		if time.Since(since) >= r.timing.grace {
			return "failed"
		}
	}

	waited := time.Since(watch.started)
	isSoaking := !watch.readySince.IsZero()
	switch {
	case !watch.wasReady && waited > r.Timeout:
		return "was not ready within " + r.Timeout.String()
	case watch.wasReady && !isSoaking && waited > r.Timeout+w.soak:
		return "did not stay ready"
	}
	return ""
}

// explain returns the results that are not ready, with all that can be said of the worst.
func (r *rollout) explain(ctx context.Context, judge *judge, results []result) []result {
	unready := slices.DeleteFunc(results, func(each result) bool { return each.state == ready })
	// An Application that is missing often waits for the wave of one that is unhealthy.
	rank := func(each result) int {
		if judge.live[each.target.address] == nil {
			return 0
		}
		return int(each.state)
	}
	slices.SortStableFunc(unready, func(a, b result) int { return rank(b) - rank(a) })

	worst := unready[0].target
	if application := judge.live[worst.address]; application != nil {
		judge.live[worst.address] = r.hubs.opened[worst.hub].WithObjectHealth(ctx, application)
		if detailed := judge.verdict(worst); detailed.state != ready {
			unready[0].verdict = detailed
		}
	}
	for i, each := range unready {
		if health := r.unhealthyBefore[each.target.address]; health != "" {
			unready[i].reason += "; it was " + health + " before this change too"
		}
	}
	return unready
}

func (r *rollout) readHubs(ctx context.Context, locations map[location]bool) (map[address]*hub.Application, error) {
	isTransient := func(err error) bool {
		failure, ok := errors.AsType[*hub.Error](err)
		return ok && failure.Transient
	}
	var live map[address]*hub.Application
	err := r.outlast(ctx, isTransient, func() (err error) {
		live, err = r.hubs.read(ctx, r.history.tip(), locations)
		return err
	})
	return live, err
}

// outlast repeats an action for as long as an outage may last.
func (r *rollout) outlast(ctx context.Context, isTransient func(error) bool, action func() error) error {
	started := time.Now()
	for attempt := 1; ; attempt++ {
		err := action()
		if err == nil || ctx.Err() != nil || refusal.Is(err) || !isTransient(err) {
			return err
		}
		if time.Since(started) > r.timing.outage {
			return fmt.Errorf("%w; gave up after %s", err, r.timing.outage)
		}
		if attempt == 1 {
			r.progress.say("%v; trying again for up to %s", err, r.timing.outage)
		}
		if err := sleep(ctx, min(r.timing.poll, time.Duration(attempt)*r.timing.poll/10)); err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}
