package earlier

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/words"
)

// DiffOptions are the settings of Diff.
type DiffOptions struct {
	compiler.LintOptions
	Baseline Baseline
	// AllowDelete holds the globs of the command line.
	AllowDelete []string
	// RenderAll also renders the Applications that the change cannot reach.
	RenderAll bool
}

// Diff compares what a hand-written repository deploys with what it did. The result's findings are the dangers,
// the new errors, and what newly cannot be checked. The report is zero if the repository's settings are at fault.
func Diff(ctx context.Context, options DiffOptions) (*compiler.Result, diff.Report, error) {
	r := &reach{everything: options.RenderAll, manifests: map[model.Digest]bool{}}
	for name := range options.Baseline.Files {
		r.everything = r.everything || isSettings(name)
	}
	found, err := r.read(ctx, options.LintOptions, options.Baseline.Files)
	if err != nil || found.before == nil {
		return found.later, diff.Report{Summary: diff.Summary{HandWritten: true}}, err
	}
	before, after := found.before, found.after
	before.assignPlaces(nil)
	after.assignPlaces(before)
	unknown := notRendered(before, after)
	after.keepStandIns(before)
	after.fillFrom(before)
	before.fillFrom(after)

	result := found.later
	draft := objects.NewDraft()
	reader := hydrated.NewReader(draft)
	step := diff.HandWritten{
		Before:      before.setOut(draft, reader, after),
		After:       after.setOut(draft, reader, before),
		Permitted:   result.Fleet.AllowDelete,
		AllowDelete: options.AllowDelete,
		Positions:   after.positions(),
	}
	report, dangers, err := step.Compare()
	report.Against = options.Baseline.Name
	report.Summary.HandWritten = true
	report.Summary.NotRendered = unknown

	shown := []string{ruleid.NotChecked.String()}
	for _, danger := range dangers {
		shown = append(shown, danger.Rule)
	}
	isClutter := func(each model.Diagnostic) bool {
		return each.Severity != model.Error && !slices.Contains(shown, each.Rule)
	}
	result.Report(dangers...)
	result.Diagnostics = slices.DeleteFunc(newFindings(found.earlier.Diagnostics, result.Diagnostics), isClutter)
	if len(before.all) == 0 && len(after.all) == 0 {
		result.Diagnostics = append(result.Diagnostics, model.Diagnostic{
			Rule:     ruleid.NotChecked.String(),
			Severity: model.Warning,
			Message:  "no Application was found in " + words.List(options.Paths) + ", so nothing was compared",
			Hint:     "give the folder that holds the Applications, or the whole repository",
		})
	}
	// It would count what the change does not reach as skipped.
	result.Coverage = nil
	return result, report, err
}

func (s *side) positions() map[hydrated.Place]model.Position {
	positions := map[hydrated.Place]model.Position{}
	for _, d := range s.all {
		if !d.isRoot() {
			positions[d.place] = d.Origin.At("metadata", "name")
		}
	}
	return positions
}

// lint checks an earlier revision. If its settings cannot be read, it takes those of the work tree,
// with any file that they name and that it lacks.
func lint(ctx context.Context, options compiler.LintOptions, revision model.Revision) (*compiler.Result, error) {
	options.Revision = maps.Clone(revision)
	for {
		result, err := compiler.Lint(ctx, options)
		if err != nil || result.Coverage != nil || len(options.Paths) == 0 {
			return result, err
		}
		known := len(options.Revision)
		for _, input := range result.Inputs {
			for name := filepath.Join(result.Root, input); name != filepath.Dir(name); name = filepath.Dir(name) {
				if options.Revision[name].Type != fs.ModeDir {
					delete(options.Revision, name)
				}
			}
		}
		if len(options.Revision) == known {
			return nil, errors.New("the earlier revision's settings cannot be read")
		}
	}
}
