package compiler

import (
	"context"
	"os"
	"path/filepath"

	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/pipeline"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/internal/dirs"
)

// Compile evaluates, renders and checks a fleet, in memory. It returns an error
// only when there is no fleet, Options.Select cannot be parsed, or ctx ends.
func Compile(ctx context.Context, options Options) (*Result, error) {
	return compile(ctx, options.Dir, options.forPipeline())
}

func compile(ctx context.Context, dir string, options pipeline.Options) (*Result, error) {
	space, err := openFleet(dir)
	if err != nil {
		return nil, err
	}
	run, err := pipeline.Compile(ctx, space, options)
	if err != nil {
		return nil, err
	}
	return newResult(run), nil
}

func openFleet(dir string) (*workspace.Space, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(dir); err != nil {
		return nil, err
	}
	root, ok := dirs.FindUp(dir, fleet.FileName)
	if !ok {
		return nil, ErrNoFleet
	}
	return workspace.Open(root)
}
