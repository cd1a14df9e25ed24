package report

import (
	"fmt"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/words"
)

// A rule with more than mostInFull findings of one severity is summed up after the first few.
const (
	mostInFull = 30
	firstFew   = 5
)

// summedUp returns the diagnostics with most of those of each frequent rule replaced by one summary, at the end.
func summedUp(diagnostics []model.Diagnostic) []model.Diagnostic {
	type kind struct {
		rule     string
		severity model.Severity
	}
	totals := map[kind]int{}
	for _, each := range diagnostics {
		totals[kind{each.Rule, each.Severity}]++
	}
	var shown []model.Diagnostic
	var frequent []kind
	counts := map[kind]int{}
	hidden := map[kind][]model.Diagnostic{}
	for _, each := range diagnostics {
		key := kind{each.Rule, each.Severity}
		counts[key]++
		if totals[key] <= mostInFull || counts[key] <= firstFew {
			shown = append(shown, each)
			continue
		}
		if hidden[key] == nil {
			frequent = append(frequent, key)
		}
		hidden[key] = append(hidden[key], each)
	}
	for _, key := range frequent {
		shown = append(shown, summaryOf(hidden[key]))
	}
	return shown
}

func summaryOf(hidden []model.Diagnostic) model.Diagnostic {
	var files []string
	for _, each := range hidden {
		if each.File != "" {
			files = append(files, each.File)
		}
	}
	slices.Sort(files)
	files = slices.Compact(files)

	first := hidden[0]
	lower := `"off"`
	if first.Severity == model.Error {
		lower = string(model.Warning)
	}
	summary := model.Diagnostic{
		Rule:     first.Rule,
		Severity: first.Severity,
		Message:  fmt.Sprintf("%d more of this rule are not shown, of %d in all", len(hidden), len(hidden)+firstFew),
		Hint: fmt.Sprintf("--all shows them; to turn the rule down, add to .garboard.yaml  rules: {%s: %s}",
			first.Rule, lower),
	}
	if len(files) > 0 {
		summary.Notes = []model.Note{{Message: "in " + words.Count(len(files), "file") + ": " + words.List(files)}}
	}
	return summary
}
