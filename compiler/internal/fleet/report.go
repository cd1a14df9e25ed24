package fleet

import (
	"cmp"
	"fmt"
	"strings"

	cueerrors "cuelang.org/go/cue/errors"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/fleet/mistake"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/suggest"
)

// report reports a finding that nothing can ignore. It is an error of the schema unless it says otherwise.
func (l *loader) report(finding diag.Finding) {
	finding = l.blameStray(finding)
	finding.Rule = cmp.Or(finding.Rule, ruleid.Schema)
	finding.Severity = cmp.Or(finding.Severity, model.Error)
	finding.At = finding.At.Or(model.Position{File: FileName, Line: 1})
	finding.Fatal = true
	l.reported.Add(1)
	l.noteFinding(finding)
	l.collector.Report(finding)
}

func (l *loader) fail(at model.Position, hint, format string, args ...any) {
	l.report(diag.Finding{At: at, Hint: hint, Message: fmt.Sprintf(format, args...)})
}

// reject reports an error at the field that path names, and returns false.
func (l *loader) reject(where scope, path model.Path, hint, format string, args ...any) bool {
	finding := diag.Finding{At: l.locateIn(where, path), Message: fmt.Sprintf(format, args...), Hint: hint}
	l.report(where.annotate(finding, path))
	return false
}

// reportErrors reports CUE's errors in plain words, and returns whether there were none.
func (l *loader) reportErrors(err error) bool {
	var wholeFleet scope
	for _, each := range l.fieldErrors(err) {
		l.report(wholeFleet.annotate(l.explain(each, wholeFleet), each.path))
	}
	return err == nil
}

// reportSyntax reports a file's first syntax error; the rest follow from it.
func (l *loader) reportSyntax(source mistake.Source, err error) {
	first := cueerrors.Errors(err)[0]
	if finding := source.BehindSyntaxError(first.Position().Offset()); finding != nil {
		l.report(*finding)
		return
	}
	format, args := first.Msg()
	message, _, _ := strings.Cut(fmt.Sprintf(format, args...), ", found '")
	hint := ""
	if strings.Contains(message, "illegal integer") || strings.Contains(message, "octal") {
		message = "a number cannot start with 0"
		hint = "put an id in quotes; write a file mode as 0o644"
	}
	l.fail(position(first.Position()), hint, "invalid CUE: %s", message)
}

// reportFaults reports the findings in err. at is for those that have no position.
func (l *loader) reportFaults(err error, at model.Position, about diag.Subject) {
	for _, each := range diag.All(err) {
		each.At = each.At.Or(at)
		each.Subject = about
		l.report(each)
	}
}

func (l *loader) reportPanic() {
	if cause := recover(); cause != nil {
		summary, _, _ := strings.Cut(fmt.Sprint(cause), "\n")
		const hint = "this is a fault in garboard or in CUE; please report it, with the last change to the fleet"
		l.fail(model.Position{}, hint, "CUE failed on this fleet: %s", summary)
	}
}

// unknownName is the finding for a reference to an addon or cluster that does not exist.
func unknownName(at model.Position, noun, name string, known []string) diag.Finding {
	return diag.Finding{
		At:         at,
		Message:    fmt.Sprintf("there is no %s named %q", noun, name),
		Correction: suggest.Correct(name, known),
	}
}
