package walk

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/e2e/effect"
	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/testenv"
)

// TestReplay holds diff to what a real Argo CD did at each step of the recorded walk.
func TestReplay(t *testing.T) {
	observations := readRecord(t)
	if len(observations) == 0 {
		t.Fatal("the record is empty")
	}
	steps := Steps(RecordedSeed, len(observations))

	tally := NewTally()
	synced := compile(t, steps[0].Before)
	for i, step := range steps {
		if observations[i].Step != step.String() {
			t.Fatalf("step %d is now %q, so the walk must be recorded again: see docs/e2e.md", i+1, step)
		}
		next := compile(t, step.After())
		for _, fault := range tally.Judge(step, predict(t, synced, next), observations[i]) {
			t.Errorf("step %d, %s: %s", i+1, step, fault)
		}
		if !step.Undone {
			synced = next
		}
	}
	t.Log(tally)
}

func TestRecordSurvivesFormatting(t *testing.T) {
	observations := readRecord(t)
	again, err := Parse(Format(observations))
	check(t, err)
	if difference := cmp.Diff(observations, again); difference != "" {
		t.Error(difference)
	}
}

func readRecord(t *testing.T) []Observation {
	t.Helper()
	text, err := os.ReadFile("testdata/observed.txt")
	check(t, err)
	observations, err := Parse(string(text))
	check(t, err)
	return observations
}

func compile(t *testing.T, fleet Fleet) diff.Compiled {
	t.Helper()
	source := fleet.Source("https://git.example.com/acme/fleet.git")
	dir := testenv.WriteFiles(t, map[string]string{"fleet.cue": source})
	result, err := compiler.Compile(t.Context(), compiler.Options{Dir: dir, Offline: true})
	check(t, err)
	if result.Failed() {
		t.Fatalf("%v\n%s", result.Diagnostics, source)
	}
	return diff.Compiled{
		Fleet:       result.Fleet,
		Clusters:    result.Clusters,
		Files:       result.Files,
		AllowDelete: []string{"*"},
	}
}

// predict goes through JSON, so that it reads what the live walk reads from the command.
func predict(t *testing.T, before, after diff.Compiled) effect.Prediction {
	t.Helper()
	draft := objects.NewDraft()
	plan, err := diff.Compare(draft, draft.AddFiles(before.Files), draft.AddFiles(after.Files), after)
	check(t, err)
	output, err := json.Marshal(plan.Report)
	check(t, err)
	prediction, err := effect.ParsePrediction(output)
	check(t, err)
	return prediction
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
