package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/terminal"
	"github.com/garboard/garboard/internal/words"
)

func newLint(a *app) *cobra.Command {
	var options compiler.LintOptions
	command := &cobra.Command{
		Use:   "lint [PATH...]",
		Short: "Check the fleet, or hand-written Argo CD files",
		Long: `Without a path, lint runs the fleet's checks and writes nothing.

With paths it needs no fleet. It finds the Applications, ApplicationSets,
AppProjects and cluster Secrets there, renders what they deploy as Argo CD would,
and checks all of it. What cannot be had or evaluated is a not-checked warning.`,
		Example: `  garboard lint
  garboard lint .                                  # a hand-written repository
  garboard lint apps --kubernetes 1.33 --clusters clusters.yaml
  garboard lint . --ignore unpinned --strict --format github`,
	}
	c := a.checkFlags(command)
	writtenFlags(command, &options)
	command.Flags().StringSliceVar(&options.Ignore, "ignore", nil, "do not report `RULE`; may be repeated")
	command.RunE = func(command *cobra.Command, paths []string) error {
		options.Paths = paths
		result, err := a.lint(command.Context(), options)
		if err := c.conclude(result, err); err != nil || len(result.Diagnostics) > 0 {
			return err
		}
		subject := describeFleet(result)
		if len(paths) > 0 {
			subject = words.Count(len(result.Applications), "Application") + " and " + words.Count(len(result.Projects), "project")
		}
		fmt.Fprintf(a.stderr, "%s: no findings\n", subject)
		return nil
	}
	return command
}

// writtenFlags adds the flags that say what a hand-written repository does not.
func writtenFlags(command *cobra.Command, options *compiler.LintOptions) {
	flags := command.Flags()
	flags.StringArrayVar(&options.Repos, "repo", nil, "a git `URL` that means this repository, besides its remotes; may be repeated")
	flags.StringVar(&options.Clusters, "clusters", "", "a `FILE` of cluster Secrets that the input lacks")
	flags.StringVar(&options.Kubernetes, "kubernetes", "", "the clusters' Kubernetes `VERSION`")
}

// lint runs compiler.Lint with the common options, showing progress if that takes long.
func (a *app) lint(ctx context.Context, options compiler.LintOptions) (*compiler.Result, error) {
	status := terminal.NewStatus(a.stderr)
	defer status.Close()
	options.Options = a.options()
	options.Progress, options.FilesOnly = status.Set, true
	return compiler.Lint(ctx, options)
}
