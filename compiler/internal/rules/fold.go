package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/standin"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/suggest"
	"github.com/garboard/garboard/internal/words"
)

// One hand-written line can cause the same finding in many objects and Applications, through
// a loop, a template or a source that they share. Such findings are folded into one.

// heldFinding is a finding that waits for the end of the run.
type heldFinding struct {
	diag.Finding
	// application is the Application that the finding is about.
	application string
	// key is the same for the findings that are one.
	key        foldKey
	isSet      bool
	isFromSet  bool
	isInBlock  bool
	betterHint func() string
}

func (c *Checker) hold(found diag.Finding, subject deployment.Subject, f finding) {
	found.ForStandIn = subject.IsForStandIn
	held := heldFinding{
		Finding:     found,
		application: subject.Application,
		key:         foldKeyOf(found, subject, f),
		isSet:       subject.IsSet,
		isFromSet:   subject.IsFromSet,
		betterHint:  f.betterHint,
	}
	c.trace.spoil()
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
	severity             model.Severity
	addon, fault, object string
}

func foldKeyOf(found diag.Finding, subject deployment.Subject, f finding) foldKey {
	key := foldKey{ruleAt{found.Rule, found.At}, found.Severity, found.Addon, f.message.anonymous(), ""}
	switch {
	case f.cause != "":
		key.at = model.Position{}
		key.fault = f.cause
	case subject.Origin.Via != "":
		// The line only names a chart or a base, so each of its objects has a fault of its own.
		key.object = strings.Replace(found.Object, "/"+subject.Application, "/", 1)
	}
	return key
}

// joinBlocks gives one key to the many faults that an object has in a block which one action prints:
// that action prints the wrong thing. A fault or two are rather slips in the values.
func (c *Checker) joinBlocks() {
	const fewest = 3
	type block struct {
		at                  model.Position
		application, object string
	}
	blocks := map[block][]*heldFinding{}
	for i, each := range c.held {
		if each.Rule == ruleid.InvalidObject && each.Handwritten && printsBlock(c.collector.Line(each.At)) {
			key := block{each.At, each.application, each.Object}
			blocks[key] = append(blocks[key], &c.held[i])
		}
	}
	for _, findings := range blocks {
		var faults []string
		for _, each := range findings {
			faults = append(faults, each.key.fault)
		}
		if faults = lists.SortedSet(faults); len(faults) >= fewest {
			for _, each := range findings {
				each.key.fault = strings.Join(faults, "\n")
				each.isInBlock = true
			}
		}
	}
}

func printsBlock(line string) bool {
	return strings.Contains(line, "{{") && strings.Contains(line, "indent")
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
		switch {
		case !each.Handwritten:
			findings = append(findings, each.Finding)
		case each.isFromSet && onSets[ruleAt{each.Rule, each.At}]:
			// The ApplicationSet's own finding says it all.
		default:
			groups[each.key] = append(groups[each.key], each)
		}
	}
	for _, group := range groups {
		findings = append(findings, fold(group))
	}
	return findings
}

// fold returns the finding about the first Application of a group, with notes on the others.
func fold(group []heldFinding) diag.Finding {
	// Of the charts that pass over one value, the one that knows a near name says most.
	lacksCorrection := func(each heldFinding) int { return 1 - min(len(each.Correction.Meant), 1) }
	compareNotes := func(a, b model.Note) int {
		return cmp.Or(cmp.Compare(a.Message, b.Message), cmp.Compare(a.String(), b.String()))
	}
	slices.SortFunc(group, func(a, b heldFinding) int {
		return cmp.Or(
			cmp.Compare(lacksCorrection(a), lacksCorrection(b)),
			cmp.Compare(a.application, b.application),
			slices.Compare(a.Clusters, b.Clusters),
			cmp.Compare(a.Object, b.Object),
			cmp.Compare(a.Hint, b.Hint),
			cmp.Compare(a.Message, b.Message),
			cmp.Compare(a.At.String(), b.At.String()),
			slices.CompareFunc(a.Notes, b.Notes, compareNotes),
		)
	})
	first := group[0]
	finding := first.Finding
	finding.Clusters = nil
	finding.Notes = slices.Clip(finding.Notes)
	var applications, objects, faults []string
	var members []diag.Finding
	for _, each := range group {
		members = append(members, each.Finding)
		finding.Clusters = append(finding.Clusters, each.Clusters...)
		if each.application != "" && each.application != first.application {
			applications = append(applications, each.application)
		}
		// An Application's own manifest, and what is named after it, is counted with it.
		isNamesake := each.application != first.application && strings.Contains(each.Object, each.application)
		if each.Object != first.Object && (!isNamesake || each.application == "") {
			objects = append(objects, each.Object)
		}
		if first.isInBlock && each.Object == first.Object && each.Message != first.Message {
			faults = append(faults, strings.TrimPrefix(each.Message, each.Object+": "))
		}
	}
	finding.Extent = diag.ExtentOf(members)
	if faults = lists.SortedSet(faults); len(faults) > 0 {
		message := "what this line prints also has these faults: " + words.List(faults)
		finding.Notes = append(finding.Notes, model.Note{Message: message})
	}
	finding.Notes = append(finding.Notes, noteOnOthers(objects, "object")...)
	finding.Notes = append(finding.Notes, noteOnOthers(applications, "Application")...)
	return standin.Soften(finding, members)
}

func noteOnOthers(names []string, noun string) []model.Note {
	if names = lists.SortedSet(names); len(names) == 0 {
		return nil
	}
	message := fmt.Sprintf("the same for %s (%s in all)", words.List(names), words.Count(len(names)+1, noun))
	return []model.Note{{Message: message}}
}
