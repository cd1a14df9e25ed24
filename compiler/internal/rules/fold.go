package rules

import (
	"cmp"
	"slices"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/suggest"
	"github.com/garboard/garboard/internal/words"
)

// One hand-written line can cause the same finding in many Applications, through
// a template or a source that they share. Such findings are folded into one.

// heldFinding is a finding that waits for the end of the run.
type heldFinding struct {
	diag.Finding
	// application is the Application that the finding is about, and
	// anonymous the message without that name.
	application string
	anonymous   string
	isSet       bool
	isFromSet   bool
	betterHint  func() string
}

func (c *Checker) hold(found diag.Finding, subject deployment.Subject, f finding) {
	held := heldFinding{
		Finding:     found,
		application: subject.Application,
		anonymous:   f.message.without(subject.Application),
		isSet:       subject.IsSet,
		isFromSet:   subject.IsFromSet,
		betterHint:  f.betterHint,
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.held = append(c.held, held)
}

type ruleAt struct {
	rule ruleid.ID
	at   model.Position
}

type foldKey struct {
	ruleAt
	anonymous string
}

// folded returns one finding for each line and fault.
func folded(held []heldFinding) []diag.Finding {
	onSets := map[ruleAt]bool{}
	for _, each := range held {
		if each.isSet {
			onSets[ruleAt{each.Rule, each.At}] = true
		}
	}
	var findings []diag.Finding
	groups := map[foldKey][]heldFinding{}
	for _, each := range held {
		if each.betterHint != nil && each.betterHint() != "" {
			each.Hint = each.betterHint()
			each.Correction = suggest.Correction{}
			each.Rewrites = nil
		}
		key := foldKey{ruleAt{each.Rule, each.At}, each.anonymous}
		switch {
		case !each.Handwritten:
			findings = append(findings, each.Finding)
		case each.isFromSet && onSets[key.ruleAt]:
			// The ApplicationSet's own finding says it all.
		default:
			groups[key] = append(groups[key], each)
		}
	}
	for _, group := range groups {
		findings = append(findings, fold(group))
	}
	return findings
}

// fold returns the finding about the first Application of a group, with a note on the others.
func fold(group []heldFinding) diag.Finding {
	first := slices.MinFunc(group, func(a, b heldFinding) int {
		return cmp.Or(
			cmp.Compare(a.application, b.application),
			slices.Compare(a.Clusters, b.Clusters),
			cmp.Compare(a.Object, b.Object),
			cmp.Compare(a.Hint, b.Hint),
		)
	})
	finding := first.Finding
	finding.Clusters = nil
	var others []string
	for _, each := range group {
		finding.Clusters = append(finding.Clusters, each.Clusters...)
		if each.application != "" && each.Message != first.Message {
			others = append(others, each.application)
		}
	}
	if len(others) > 0 {
		slices.Sort(others)
		note := model.Note{Message: "the same for " + words.List(slices.Compact(others))}
		finding.Notes = append(slices.Clip(finding.Notes), note)
	}
	return finding
}
