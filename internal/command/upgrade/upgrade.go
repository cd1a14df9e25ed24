package upgrade

import (
	"context"
	"fmt"
	"slices"

	"github.com/gobwas/glob"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
)

// Options say what to upgrade.
type Options struct {
	Compiler compiler.Options
	Addon    string
	// Source is the URL of one of the addon's sources; empty for its chart, or else its first git source.
	Source string
	// To is a version, a range, "patch" or "minor"; empty for the latest release.
	To string
	// Selector picks clusters by their labels, as for kubectl; empty for all.
	Selector string
	DryRun   bool
	// Force writes the edits even if the fleet then has errors.
	Force bool
}

// Run upgrades an addon. The result has the errors that the fleet then has, and the warnings that are new.
// There is no report if the fleet cannot be evaluated, or the source cannot be had; the result then says why.
func Run(ctx context.Context, options Options) (*Report, *compiler.Result, error) {
	selected := options.Compiler
	selected.Select = model.Selection{Addons: []string{glob.QuoteMeta(options.Addon)}, Labels: options.Selector}
	before, err := compiler.NewSurvey(ctx, selected)
	switch {
	case err != nil:
		return nil, nil, err
	case before.Failed():
		return nil, before.Result, nil
	case before.Unmatched != nil:
		return nil, nil, before.Unmatched
	}
	pins, err := pinsToUpgrade(before, options)
	if err != nil {
		return nil, nil, err
	}
	target, err := findTarget(ctx, before, pins, options.To)
	if err != nil || before.Failed() {
		return nil, before.Result, err
	}

	p := &planner{
		ctx:     ctx,
		options: selected,
		before:  before,
		source:  sourceOf(pins[0]),
		target:  target,
		moving:  clustersToMove(pins, target, options.To),
	}
	planned := plan{newDraft(before), before}
	if options.Selector == "" {
		planned, err = p.planFleet(planned, pins[0])
	} else {
		planned, err = p.planSelection(planned, options.Selector)
	}
	if err != nil {
		return nil, nil, err
	}
	report := newReport(p, planned, options)
	if len(planned.edits) == 0 {
		return report, &compiler.Result{Root: before.Root}, nil
	}
	result, err := carryOut(ctx, report, before, planned, options)
	return report, result, err
}

// findTarget returns the version to move to. If that cannot be had, the survey gains a diagnostic.
func findTarget(ctx context.Context, survey *compiler.Survey, pins []model.Pin, to string) (string, error) {
	pin := pins[0]
	releases, err := survey.Releases(ctx, pin)
	// Some registries forbid listing, and the cache may hold a version that is named.
	if err != nil && !isExact(to, pin) {
		survey.ReportFailure(pin, err)
		return "", nil
	}
	pin.Version, err = chooseTarget(to, pins, releases)
	if err != nil || pin.Chart == "" {
		return pin.Version, err
	}
	if _, err := survey.Release(ctx, pin); err != nil {
		survey.ReportFailure(pin, err)
	}
	return pin.Version, nil
}

// carryOut compiles the fleet without the edits and with them, completes the report, and writes what it should.
func carryOut(
	ctx context.Context, report *Report, before *compiler.Survey, planned plan, options Options,
) (*compiler.Result, error) {
	whole := options.Compiler
	whole.Keep = compiler.KeepFiles
	old, err := compiler.Compile(ctx, whole)
	if err != nil {
		return nil, err
	}
	next, err := compiler.Compile(ctx, planned.over(whole))
	if err != nil {
		return nil, err
	}
	report.Compiles = !next.Failed()
	report.Written = !options.DryRun && (report.Compiles || options.Force && !next.EnvironmentFailed)
	report.compareCharts(ctx, before, planned)
	if err := report.compareTrees(old, next); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	if report.Written {
		if err := planned.write(); err != nil {
			return nil, err
		}
	}
	if report.Written && report.Compiles {
		if _, err := next.Write(ctx, ""); err != nil {
			return nil, fmt.Errorf("%w; the version is edited, so run `garboard compile` to finish", err)
		}
	}
	next.Diagnostics = slices.DeleteFunc(next.Diagnostics, func(d model.Diagnostic) bool {
		return d.Severity != model.Error && (report.covers(d) || wasFound(d, old))
	})
	return next, nil
}

// wasFound reports whether a run had a finding too, wherever its line was then.
func wasFound(d model.Diagnostic, by *compiler.Result) bool {
	return slices.ContainsFunc(by.Diagnostics, func(other model.Diagnostic) bool {
		return other.Rule == d.Rule && other.Addon == d.Addon && other.Object == d.Object && other.Message == d.Message
	})
}
