package fix

import (
	"fmt"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
)

// identity is what stays of a finding when the text around it moves.
type identity struct {
	rule, file, message string
	severity            model.Severity
}

func identify(d model.Diagnostic) identity { return identity{d.Rule, d.File, d.Message, d.Severity} }

// Added returns the findings of a later run that an earlier one does not have.
func Added(before, after []model.Diagnostic) []model.Diagnostic {
	known := map[identity]int{}
	for _, each := range before {
		known[identify(each)]++
	}
	var added []model.Diagnostic
	for _, each := range after {
		known[identify(each)]--
		if known[identify(each)] < 0 {
			added = append(added, each)
		}
	}
	return added
}

// judge returns why a batch has not made things better, or "" if it has.
func judge(batch []remedy, before, after []model.Diagnostic) string {
	var targets []model.Diagnostic
	for _, each := range batch {
		targets = append(targets, each.findings...)
	}
	gone := Added(after, before)
	if len(Added(gone, targets)) > 0 {
		return "its edit does not mend it"
	}

	hasMore := func(severity model.Severity) bool { return count(after, severity) > count(before, severity) }
	for _, added := range Added(before, after) {
		// Only of a single remedy can it be told whether it causes a finding or uncovers it.
		if len(batch) > 1 || !isTolerable(targets[0], added, hasMore(added.Severity)) {
			return fmt.Sprintf("its edit would lead to %s[%s]: %s", added.Severity, added.Rule, added.Message)
		}
	}
	return ""
}

// isTolerable reports whether a finding may appear in place of one that was mended.
// hasMore says that there are now more findings of its severity.
func isTolerable(mended, added model.Diagnostic, hasMore bool) bool {
	switch {
	case added.Rule == mended.Rule && editsSameWord(mended, added):
		return false // the two would undo each other
	case added.Rule == mended.Rule && added.Position == mended.Position:
		return len(added.Edits) > 0 // a field's name is mended first, and then its value
	case added.Rule == mended.Rule && added.Rule == ruleid.MissingKey.String() && added.Addon != mended.Addon:
		return false // another addon reads the key by its old name
	case hidesOthers(mended):
		return true
	case added.Rule == ruleid.NotChecked.String():
		return false
	case added.Severity == model.Error:
		isNoHarder := added.Rule == mended.Rule || len(added.Edits) > 0
		return mended.Severity == model.Error && isNoHarder && !hasMore
	}
	return mended.Severity == model.Error || !hasMore
}

// hidingRules are those whose errors stop a run before it reaches other checks.
var hidingRules = []ruleid.ID{ruleid.Schema, ruleid.Render, ruleid.MissingKey, ruleid.UnknownProject}

func hidesOthers(finding model.Diagnostic) bool {
	return finding.Severity == model.Error && slices.Contains(hidingRules, ruleid.ID(finding.Rule))
}

func editsSameWord(a, b model.Diagnostic) bool {
	return len(a.Edits) > 0 && len(b.Edits) > 0 && a.Edits[0].Position == b.Edits[0].Position
}

func count(diagnostics []model.Diagnostic, severity model.Severity) int {
	total := 0
	for _, each := range diagnostics {
		if each.Severity == severity {
			total++
		}
	}
	return total
}
