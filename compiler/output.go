package compiler

import (
	"context"

	"github.com/garboard/garboard/compiler/internal/pipeline"
)

// Written counts what Write did.
type Written struct {
	Files, Removed int
	Lock           bool
}

// Write brings the tree in out, and the lock, up to date, touching only the files
// that differ. An empty out means fleet.out. A folder that is not garboard's to
// write adds a diagnostic, and nothing is written. A result with a selection cannot be written.
func (r *Result) Write(ctx context.Context, out string) (Written, error) {
	written, err := r.run.Write(ctx, out)
	r.collectDiagnostics()
	return Written(written), err
}

// Check adds a diagnostic if the tree in out differs from the result's. It writes
// nothing. An empty out means fleet.out. Options.FrozenLock checks the lock.
func (r *Result) Check(ctx context.Context, out string) error {
	err := r.run.Check(ctx, out)
	r.collectDiagnostics()
	return err
}

// Output says what CompileTo does with the tree.
type Output struct {
	// Dir is the folder for the tree; empty for fleet.out.
	Dir string
	// Check only compares, as Result.Check does.
	Check bool
	// Strict writes nothing if there is even a warning.
	Strict bool
}

// CompileTo is Compile followed by Write or Check, but it hands each cluster on
// to the folder as it goes, so Options.Keep may be KeepNothing. Files are staged
// until the whole fleet has passed: after an error, nothing is written.
func CompileTo(ctx context.Context, options Options, output Output) (*Result, Written, error) {
	settings := options.forPipeline()
	settings.Output = &pipeline.Output{Dir: output.Dir, OnlyCheck: output.Check, Strict: output.Strict}
	result, err := compile(ctx, options.Dir, settings)
	if err != nil {
		return nil, Written{}, err
	}
	defer result.run.Close()
	switch {
	case output.Check:
		return result, Written{}, result.Check(ctx, output.Dir)
	case result.Failed(), output.Strict && len(result.Diagnostics) > 0:
		return result, Written{}, nil
	}
	written, err := result.Write(ctx, output.Dir)
	return result, written, err
}

// Vendor lays the remote inputs of the run out in dir, for use as a mirror, and counts them.
func (r *Result) Vendor(ctx context.Context, dir string) (int, error) { return r.run.Vendor(ctx, dir) }
