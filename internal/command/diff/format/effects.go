package format

import (
	"fmt"
	"strings"

	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/command/diff/predict"
	"github.com/garboard/garboard/internal/fields"
)

// effectCounts writes the summary's effects, as in "2 updated, 1 deleted".
func effectCounts(summary diff.Summary) fact {
	var counts []string
	for _, effect := range predict.Effects() {
		if n := summary.Effects[effect]; n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, effect))
		}
	}
	if len(counts) == 0 {
		return fact{}
	}
	return fact{Label: "Effects", Items: []item{{Text: strings.Join(counts, ", ")}}}
}

// effect is what becomes of an object on some clusters, in words.
type effect struct {
	Text     string
	Clusters []string
	// Partial says that these are only some of the object's clusters.
	Partial bool
}

// describeEffects says nothing of an object that is simply created or updated everywhere: its sign says that.
func describeEffects(change diff.Change) []effect {
	if len(change.Effects) == 0 {
		return []effect{{Text: "no effect on the cluster", Clusters: change.Clusters}}
	}
	var described []effect
	for _, each := range change.Effects {
		partial := len(each.Clusters) < len(change.Clusters)
		if partial || !isPlain(change.Action, each) {
			described = append(described, effect{effectText(each), each.Clusters, partial})
		}
	}
	return described
}

func isPlain(action fields.Action, e diff.Effect) bool {
	expected := action == fields.Added && e.Effect == predict.Created ||
		action == fields.Changed && e.Effect == predict.Updated
	return expected && e.Reason == "" && e.Waits == ""
}

func effectText(e diff.Effect) string {
	text := string(e.Effect)
	if e.Effect == predict.Left {
		text = "left running"
	}
	if e.Race {
		text += ", at worst"
	}
	if e.Reason != "" {
		text += ": " + string(e.Reason)
	}
	if e.Waits != "" {
		text += "; it waits for " + string(e.Waits)
	}
	return text
}
