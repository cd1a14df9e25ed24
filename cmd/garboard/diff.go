package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/command/diff/format"
	"github.com/garboard/garboard/internal/command/earlier"
	"github.com/garboard/garboard/internal/command/publish"
	"github.com/garboard/garboard/internal/command/report"
)

func newDiff(a *app) *cobra.Command {
	var against string
	var full bool
	var handwritten earlier.DiffOptions
	command := &cobra.Command{
		Use:   "diff [PATH...]",
		Short: "Show what a change would do, and on which clusters",
		Long: `Diff compiles the fleet and compares it with the hydrated branch, by object and
field. It writes nothing. A change alone does not fail it; an error in the fleet
does, and so does a deletion that is not permitted.

With paths it needs no fleet. It renders the Applications that the change can
reach, in the work tree and in an earlier revision: by default, the commit at
which the work left the default branch. Errors that were there before do not count.`,
		Example: `  garboard diff
  garboard diff --cluster prd
  garboard diff --against hydrated~3
  garboard diff --format markdown            # for a pull request's comment
  garboard diff --format html > diff.html
  garboard diff . --against origin/main      # a hand-written repository`,
	}
	c := a.checkFlags(command, "markdown", "html")
	branch := a.branchFlags(command)
	selected := a.selectionFlags(command)
	command.Flags().StringVar(&against, "against", "",
		"compare with a git ref or a folder, `REF|DIR`, instead of the hydrated branch")
	command.Flags().BoolVar(&full, "full", false, "do not fold version labels and long changes")
	handwrittenFlags(command, &handwritten.LintOptions)
	command.Flags().BoolVar(&handwritten.RenderAll, "render-all", false,
		"also render the hand-written Applications that the change does not seem to reach")
	command.MarkFlagsMutuallyExclusive("against", "remote")
	command.PreRunE = branch.check
	command.RunE = func(command *cobra.Command, paths []string) error {
		if err := checkMode(command, len(paths) > 0); err != nil {
			return err
		}
		if len(paths) > 0 {
			handwritten.Paths = paths
			handwritten.AllowDelete = branch.allowDelete
			result, changes, err := a.diffPaths(command.Context(), against, handwritten)
			if err != nil {
				return c.conclude(nil, err)
			}
			return c.concludeDiff(result, changes, full)
		}

		preview := publish.PreviewOptions{Against: against}
		result, err := branch.compileToPreview(command.Context(), selected, &preview)
		if err != nil {
			return c.conclude(result, err)
		}
		if result.Failed() {
			return c.concludeDiff(result, diff.Report{}, full)
		}
		if len(result.Fleet.Stages) > 0 {
			preview.WholeFleet = a.wholeFleet(command.Context())
		}
		plan, err := publish.Preview(command.Context(), preview)
		if err != nil {
			return c.conclude(result, err)
		}
		result.Report(plan.Diagnostics...)
		return c.concludeDiff(result, plan.Report, full)
	}
	return command
}

// concludeDiff is conclude with the changes, which are empty if the fleet did not compile.
func (c *checking) concludeDiff(result *compiler.Result, changes diff.Report, full bool) error {
	var err error
	switch {
	case c.format == "markdown":
		_, err = io.WriteString(c.stdout, format.Markdown(changes, result.Diagnostics, full))
	case c.format == "html":
		err = format.HTML(c.stdout, changes, result.Diagnostics, full)
	case c.format == "json" && changes.Compared():
		err = report.WriteJSON(c.stdout, struct {
			withDiagnostics
			diff.Report
		}{diagnosticsOf(result), changes})
	case c.format == "text" && changes.Compared():
		return c.concludeAfter(format.Text(changes, full), result)
	default:
		return c.conclude(result, nil)
	}
	if err != nil {
		return err
	}
	return c.verdict(result)
}

// concludeAfter prints a text, and then the findings after a blank line.
func (c *checking) concludeAfter(text string, result *compiler.Result) error {
	if len(result.Diagnostics) > 0 {
		text += "\n"
	}
	_, err := io.WriteString(c.stdout, text)
	return c.conclude(result, err)
}

// withDiagnostics begins a JSON result.
type withDiagnostics struct {
	Diagnostics []model.Diagnostic `json:"diagnostics"`
}

func diagnosticsOf(result *compiler.Result) withDiagnostics {
	return withDiagnostics{append([]model.Diagnostic{}, result.Diagnostics...)}
}
