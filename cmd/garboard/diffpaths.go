package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/command/earlier"
)

// diffPaths compares hand-written files with an earlier revision.
func (a *app) diffPaths(
	ctx context.Context, against string, options earlier.DiffOptions,
) (*compiler.Result, diff.Report, error) {
	var err error
	options.Baseline, err = earlier.Find(against, a.dir, options.Paths)
	if err != nil {
		return nil, diff.Report{}, err
	}
	options.Options = a.options()
	defer a.showProgress(&options.Options).Close()
	return earlier.Diff(ctx, options)
}

// checkMode refuses the flags of a fleet for hand-written files, and the other way round.
func checkMode(command *cobra.Command, isHandWritten bool) error {
	misplaced := []string{"repo", "clusters", "kubernetes", "helm-version", "render-all"}
	reason := "is for hand-written files; give their path"
	if isHandWritten {
		misplaced = []string{"cluster", "addon", "selector", "stage", "remote", "ssh-key"}
		reason = "is for a fleet; leave the path out"
	}
	for _, name := range misplaced {
		if command.Flags().Changed(name) {
			return fmt.Errorf("--%s %s", name, reason)
		}
	}
	return nil
}
