package rules

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/reference"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/suggest"
)

// pass is how one rule reports.
type pass struct {
	checker *Checker
	rule    ruleid.ID
}

// clusterPass is one rule's view of one cluster.
type clusterPass struct {
	pass
	*deployment.Index
	ctx context.Context
	// references is made when the first rule asks for it.
	references func() *reference.Index
}

// hubPass is one rule's view of one Argo CD.
type hubPass struct {
	pass
	*deployment.Hub
}

// finding is what a rule has to say about an object.
type finding struct {
	message message
	// hint is used when there is no correction.
	hint       string
	correction suggest.Correction
	// rewrites mend the field at fault, where that is certain.
	rewrites []diag.Rewrite
	// betterHint is asked once every cluster has been seen. It may return "".
	betterHint func() string
	// cause is the same for the findings of a rule that one change would mend, wherever they are. It may be empty.
	cause string
	notes []model.Note
	// severity is empty for the rule's own.
	severity model.Severity

	// path is the field at fault, unless at gives the place outright.
	path model.Path
	at   model.Position
	// line is the line at fault within the field's multi-line string.
	line string

	// isUnknownField marks a fault in a key, which holds whatever the values are.
	isUnknownField bool

	// unless lets a rule of object scope name the uses of the object that are not at fault.
	unless func(deployment.Item) bool
}

// noteAt points to a field of another object that takes part in a finding.
func noteAt(item deployment.Item, message string, path ...string) []model.Note {
	if item.Origin.Via != "" {
		message += ", from " + item.Origin.Via
	}
	return []model.Note{{Message: message, Position: item.Origin.At(path...)}}
}

// report reports a finding about an object.
func (p pass) report(item deployment.Item, f finding) {
	if !p.isDoubtful(item, f) {
		p.reportOn(item.Subject(), f)
	}
}

// reportApplication reports a finding about an Application's own manifest.
func (p pass) reportApplication(application *deployment.Application, f finding) {
	p.report(application.Manifest(), f)
}

func (p pass) reportOn(subject deployment.Subject, f finding) {
	// Finding a field's line may mean evaluating CUE, which an ignored finding is not worth.
	if p.ignores(subject) {
		return
	}
	found := diag.Finding{
		Rule:       p.rule,
		Severity:   f.severity,
		Message:    f.message.String(),
		Hint:       cmp.Or(f.correction.Hint(), f.hint),
		Correction: f.correction,
		Rewrites:   f.rewrites,
		Notes:      f.notes,
		At:         f.at,
		Subject:    subject.Subject,
	}
	if found.At.File == "" {
		found.At = p.findLine(subject.Origin.At(f.path...), f.line)
		if via := subject.Origin.Via; via != "" {
			found.Notes = append(slices.Clip(found.Notes), model.Note{Message: "it comes from " + via})
			// The position is of the line that names the chart or URL, and the field is not the user's.
			found.Rewrites = nil
		}
	}
	switch {
	case !subject.Handwritten && f.betterHint == nil:
		p.checker.collector.Report(found)
	case !p.checker.collector.Ignores(found):
		p.checker.hold(found, subject, f)
	}
}

// ignores reports whether the user accepts all that the rule finds about a subject.
func (p pass) ignores(subject deployment.Subject) bool {
	return p.checker.collector.Ignores(diag.Finding{Rule: p.rule, Subject: subject.Subject})
}

// isSelected reports whether findings about a subject count in this run.
func (p pass) isSelected(subject deployment.Subject) bool {
	return len(subject.Clusters) == 0 || p.checker.collector.Covers(subject.Clusters[0], subject.Addon)
}

// findLine moves a position down to the line of its document that ends in text, if one does.
func (p pass) findLine(at model.Position, text string) model.Position {
	if text == "" || at.Line == 0 {
		return at
	}
	lines := p.checker.collector.Lines(at.File)
	for n := at.Line - 1; n < len(lines) && !strings.HasPrefix(lines[n], "---"); n++ {
		before, after, found := strings.Cut(lines[n], text)
		if found && strings.Trim(after, "\"', \t") == "" {
			return model.Position{File: at.File, Line: n + 1, Column: len(before) + 1}
		}
	}
	return at
}
