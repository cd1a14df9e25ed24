package e2e

import (
	"flag"
	"maps"
	"slices"
	"testing"

	"github.com/garboard/garboard/e2e/effect"
	"github.com/garboard/garboard/e2e/rig"
	"github.com/garboard/garboard/e2e/walk"
	"github.com/garboard/garboard/internal/testenv"
)

var (
	seed   = flag.Uint64("seed", walk.RecordedSeed, "the seed of the walk")
	steps  = flag.Int("steps", 160, "the last step of the walk")
	first  = flag.Int("from", 1, "start the walk at this step, to look into one")
	record = flag.String("record", "", "write what the walk observes to this `file`, relative to e2e/")
)

func TestWalk(t *testing.T) {
	requireLive(t)
	r := rig.StartInstalled(t, walk.Hubs, walk.Spokes)
	for _, cluster := range r.Clusters {
		for _, namespace := range walk.SharedNamespaces {
			cluster.CreateNamespace(t, namespace)
		}
	}
	plan := walk.Steps(*seed, *steps)[*first-1:]
	w := &liveWalk{rig: r, repo: r.NewRepository(t), foreign: r.Snapshot(t)}
	w.bootstrap(t, plan[0].Before)

	tally := walk.NewTally()
	var observations []walk.Observation
	for i, step := range plan {
		t.Logf("%d: %s", *first+i, step)
		predicted, observed := w.take(t, step)
		observed.Number = *first + i
		for _, fault := range tally.Judge(step, predicted, observed) {
			t.Errorf("step %d: %s", *first+i, fault)
		}

		observations = append(observations, observed)
		if *record != "" {
			testenv.Write(t, *record, walk.Format(observations))
		}
	}
	t.Log(tally)
}

type liveWalk struct {
	rig  *rig.Rig
	repo *rig.Repository
	// foreign holds the objects that were there before the fleet.
	foreign rig.Snapshot
	synced  rig.State
}

func (w *liveWalk) bootstrap(t *testing.T, fleet walk.Fleet) {
	t.Helper()
	w.publish(t, fleet)
	w.push(t)
	for _, hub := range walk.Hubs {
		w.repo.Run(t, "garboard bootstrap "+hub+" | sh")
	}
	w.synced = w.rig.AwaitGreen(t, w.repo.Tip(t))
}

// publish moves only the local branch, so that Argo CD cannot see the first of two commits.
func (w *liveWalk) publish(t *testing.T, fleet walk.Fleet) {
	t.Helper()
	w.repo.Write(t, "fleet.cue", fleet.Source(w.repo.URL))
	w.repo.Commit(t)
	w.repo.Run(t, "garboard publish --allow-delete '*'")
}

func (w *liveWalk) push(t *testing.T) {
	t.Helper()
	w.repo.Run(t, "git push --quiet origin hydrated")
}

func (w *liveWalk) take(t *testing.T, step walk.Step) (effect.Prediction, walk.Observation) {
	t.Helper()
	for _, fleet := range step.Commits {
		w.publish(t, fleet)
	}
	predicted := w.repo.Predict(t, w.synced.Commit)
	w.push(t)

	switch step.Order {
	case walk.ParentsFirst:
		w.rig.Lead(t, rig.Roots)
		w.rig.Lead(t, rig.Parents)
	case walk.AddonsFirst:
		w.rig.Lead(t, rig.Addons)
		w.rig.Lead(t, rig.Parents)
	}
	reached, stuck := w.rig.SettleByHand(t, w.repo.Tip(t))
	observed := w.repo.Observe(t, w.synced, reached)

	fleet := step.After()
	if step.Undone {
		fleet = step.Before
		w.publish(t, fleet)
		w.push(t)
		reached = w.rig.Settle(t, w.repo.Tip(t))
	}
	w.synced = w.tidy(t, fleet, reached, observed)
	return predicted, walk.Observation{Step: step.String(), Effects: observed, Stuck: stuck}
}

// tidy removes what a step left behind, as an administrator would. diff reads only git, so it could not know of such
// an object at a later step. It fails the test unless the clusters then hold all that git does.
func (w *liveWalk) tidy(t *testing.T, fleet walk.Fleet, state rig.State, observed effect.Effects) rig.State {
	t.Helper()
	published := w.repo.Published(t, state.Commit)
	leftovers := maps.Clone(state.Objects)
	for key, object := range state.Objects {
		isNeeded := key.Kind == "Namespace" && fleet.NeedsNamespace(key.Cluster, key.Name)
		if isNeeded && observed[key] == effect.Left {
			object.Disown(t)
		}
		if isNeeded || published[key] || w.foreign[key].UID != "" {
			delete(leftovers, key)
		}
	}

	if len(leftovers) > 0 || slices.Contains(slices.Collect(maps.Values(observed)), effect.Left) {
		w.rig.Delete(t, leftovers)
		state = w.rig.Settle(t, state.Commit)
	}
	for key := range published {
		if state.Objects[key].UID == "" {
			t.Fatalf("%s is in git, but Argo CD has settled without it:\n%s", key, state.Applications)
		}
	}
	return state
}
