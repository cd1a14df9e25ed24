package pipeline

import (
	"context"
	"errors"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/internal/limit"
)

// whyEnded returns the limit that has ended a context, or else the context's error.
func whyEnded(ctx context.Context) error {
	if exceeded, ok := errors.AsType[*limit.Exceeded](context.Cause(ctx)); ok {
		return exceeded
	}
	return ctx.Err()
}

// endedEarly returns the outcome of a run whose context has ended. If a limit ended it, that
// is a run with this one finding, since whatever else was found may come of the abandoned work.
func endedEarly(ctx context.Context, space *workspace.Space, options Options) (*Run, error) {
	err := whyEnded(ctx)
	exceeded, ok := errors.AsType[*limit.Exceeded](err)
	if !ok {
		return nil, err
	}
	options.Skip = nil
	run := newRun(space, options)
	finding := diag.FindingOf(exceeded.Diagnostic)
	finding.Fatal = true
	run.Collector.Report(finding)
	return run, nil
}
