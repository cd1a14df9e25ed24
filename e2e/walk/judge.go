package walk

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/garboard/garboard/e2e/effect"
)

// Tally counts what Judge has seen. An effect is that of one step on one object of one cluster.
type Tally struct {
	Steps, Changes int
	Verdicts       map[effect.Verdict]int
	Observed       map[effect.Effect]int
	// Stuck are the steps that needed a manual sync.
	Stuck int
	// Races are the effects that diff called one.
	Races int
	// LostClaims were deleted or replaced. Unannounced ones had no deletion finding.
	LostClaims, Unannounced int
}

// NewTally returns one that has counted nothing.
func NewTally() *Tally {
	return &Tally{Verdicts: map[effect.Verdict]int{}, Observed: map[effect.Effect]int{}}
}

// Judge counts a step, and returns a sentence for each way in which the prediction was wrong.
func (t *Tally) Judge(step Step, predicted effect.Prediction, observation Observation) []string {
	t.Steps++
	t.Changes += len(step.Changes)

	var faults []string
	if len(observation.Stuck) > 0 {
		t.Stuck++
	}
	for _, cluster := range observation.Stuck {
		if !predicted.ManualSyncs[cluster] {
			faults = append(faults, "a sync on "+cluster+" was stuck, and diff did not say that it might be")
		}
	}

	observed := observation.Effects
	for _, key := range effect.SortedKeys(predicted.Effects, observed) {
		happened := observed[key]
		verdict := predicted.Judge(key, happened)
		t.Observed[happened]++
		t.Verdicts[verdict]++
		if predicted.Races[key] {
			t.Races++
		}
		if verdict == effect.Wrong {
			faults = append(faults, fmt.Sprintf("%s: predicted %q, observed %q", key, predicted.Effects[key], happened))
		}

		if !effect.LosesClaim(key, happened) {
			continue
		}
		t.LostClaims++
		if !step.announces(predicted, key) {
			t.Unannounced++
			faults = append(faults, fmt.Sprintf("%s was %s with no deletion finding", key, happened))
		}
	}
	return faults
}

// announces reports whether a deletion finding names a claim, or the Namespace, addon or cluster that it goes with.
func (s Step) announces(predicted effect.Prediction, claim effect.Key) bool {
	addon := s.Before.placements()[claim].name
	const format = `(/%s|Namespace/%s|^addon %s|^cluster %s)\b`
	pattern := fmt.Sprintf(format, claim.Name, claim.Namespace, addon, claim.Cluster)
	return slices.ContainsFunc(predicted.Deletions[claim.Cluster], regexp.MustCompile(pattern).MatchString)
}

const tallyFormat = `%d changes in %d steps, of which %d needed a manual sync
effects: %d as predicted, %d milder in a race (of %d races), %d wrong
observed: %d created, %d updated, %d replaced, %d deleted, %d left, %d refused, %d untouched
claims lost: %d, of which %d without a deletion finding`

func (t *Tally) String() string {
	seen := t.Observed
	return fmt.Sprintf(tallyFormat, t.Changes, t.Steps, t.Stuck,
		t.Verdicts[effect.Exact], t.Verdicts[effect.Milder], t.Races, t.Verdicts[effect.Wrong],
		seen[effect.Created], seen[effect.Updated], seen[effect.Replaced], seen[effect.Deleted],
		seen[effect.Left], seen[effect.Refused], seen[effect.None],
		t.LostClaims, t.Unannounced)
}
