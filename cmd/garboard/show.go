package main

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/report"
	"github.com/garboard/garboard/internal/ruleid"
)

// view is what a command shows of a compiled fleet.
type view func(*compiler.Result) (fmt.Stringer, error)

// show runs a command that shows a part of the fleet. A fleet with errors is still
// shown as far as it is known, since that is how errors are tracked down: they go
// to stderr and set the exit status, unless their rule is in ignored.
func (a *app) show(ctx context.Context, part model.Selection, format string, view view, ignored ...ruleid.ID) error {
	options := a.options()
	options.Select = part
	result, err := a.compile(ctx, options)
	if err != nil {
		return err
	}
	// An error in what is held is a warning, and it explains why something is missing.
	showsWarnings := slices.ContainsFunc(result.Fleet.Holds, func(hold model.Hold) bool { return hold.Failed })
	result.Diagnostics = slices.DeleteFunc(result.Diagnostics, func(each model.Diagnostic) bool {
		return each.Severity != model.Error && !showsWarnings || slices.Contains(ignored, ruleid.ID(each.Rule))
	})
	shown, err := view(result)
	if err != nil && !result.Failed() {
		return err
	}
	if err == nil && (!result.Failed() || len(result.Applications) > 0) {
		if err := a.print(format, shown); err != nil {
			return err
		}
	}
	return a.concludeOnStderr(result)
}

// concludeOnStderr is conclude for a command whose stdout holds something else than findings.
func (a *app) concludeOnStderr(result *compiler.Result) error {
	onStderr := checking{app: &app{stdout: a.stderr, stderr: a.stderr}, format: "text"}
	return onStderr.conclude(result, nil)
}

func (a *app) print(format string, shown fmt.Stringer) error {
	if format == "json" {
		return report.WriteJSON(a.stdout, shown)
	}
	_, err := io.WriteString(a.stdout, shown.String())
	return err
}
