package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/command/earlier"
	"github.com/garboard/garboard/internal/command/fix"
	"github.com/garboard/garboard/internal/command/report"
	"github.com/garboard/garboard/internal/words"
)

func newLint(a *app) *cobra.Command {
	var options compiler.LintOptions
	var fixes, showsAll bool
	var since string
	command := &cobra.Command{
		Use:   "lint [PATH...]",
		Short: "Check the fleet, or hand-written Argo CD files",
		Long: `Without a path, lint runs the fleet's checks and writes nothing.

With paths it needs no fleet. It finds the Applications, ApplicationSets,
AppProjects and cluster Secrets there, renders what they deploy as Argo CD would,
and checks all of it. What cannot be had or evaluated is a not-checked warning.

With --fix, it applies the edits that findings carry to your CUE and YAML. It keeps
an edit only if that mends the finding and makes nothing worse.`,
		Example: `  garboard lint
  garboard lint --fix
  garboard lint --cluster prd --addon cilium
  garboard lint .                                  # a hand-written repository
  garboard lint . --since origin/main              # only what is new
  garboard lint apps --kubernetes 1.33 --clusters clusters.yaml
  garboard lint . --ignore unpinned --strict --format github`,
	}
	c := a.checkFlags(command)
	selected := a.selectionFlags(command)
	handwrittenFlags(command, &options)
	command.Flags().StringSliceVar(&options.Ignore, "ignore", nil, "do not report `RULE`; may be repeated")
	command.Flags().BoolVar(&fixes, "fix", false, "edit the files to mend what can be mended, and report the rest")
	command.Flags().BoolVar(&showsAll, "all", false, "with a path, print every finding of a rule that has many")
	command.Flags().StringVar(&since, "since", "",
		"report only the findings that a git ref or a folder, `REF|DIR`, does not have")
	command.MarkFlagsMutuallyExclusive("since", "fix")
	command.RunE = func(command *cobra.Command, paths []string) error {
		c.sumsUp = len(paths) > 0 && !showsAll
		options.Paths = paths
		options.Options = a.options()
		options.Select = selected.selection()
		options.FilesOnly = true
		options.Keep = compiler.KeepNothing
		var baseline earlier.Baseline
		if command.Flags().Changed("since") {
			var err error
			if baseline, err = earlier.Find(since, a.dir, paths); err != nil {
				return c.conclude(nil, err)
			}
		}
		result, err := a.lint(command.Context(), options, fixes)
		if err == nil && result.Unmatched != nil {
			return c.conclude(nil, result.Unmatched)
		}
		if err == nil && result.Coverage != nil {
			defer fmt.Fprintln(a.stderr, report.Coverage(*result.Coverage))
		}
		verdict := "no findings"
		if err == nil && baseline.Name != "" {
			var old int
			verdict = "no new findings"
			if old, err = baseline.KeepNew(command.Context(), options, result); err == nil {
				const format = "left out %s that %s has too\n"
				defer fmt.Fprintf(a.stderr, format, words.Count(old, "finding"), report.Printable(baseline.Name))
			}
		}
		if err := c.conclude(result, err); err != nil || len(result.Diagnostics) > 0 {
			return err
		}
		subject := describeFleet(result)
		if len(paths) > 0 {
			applications := words.Count(len(result.Applications), "Application")
			subject = applications + " and " + words.Count(len(result.Projects), "project")
		}
		fmt.Fprintf(a.stderr, "%s: %s\n", subject, verdict)
		return nil
	}
	return command
}

// lint returns the findings that are left after any fixes, which it reports on stderr.
func (a *app) lint(ctx context.Context, options compiler.LintOptions, fixes bool) (*compiler.Result, error) {
	check := func() (*compiler.Result, error) {
		defer a.showProgress(&options.Options).Close()
		return compiler.Lint(ctx, options)
	}
	if !fixes {
		return check()
	}
	if !options.Select.IsEverything() {
		return nil, errors.New("--fix checks each edit on the whole fleet, since clusters share files; " +
			"leave out --cluster, --addon, --selector and --stage")
	}
	outcome, err := fix.Run(check)
	fmt.Fprint(a.stderr, outcome)
	return outcome.Result, err
}

// handwrittenFlags adds the flags for facts that a hand-written repository does not state.
func handwrittenFlags(command *cobra.Command, options *compiler.LintOptions) {
	flags := command.Flags()
	flags.StringArrayVar(&options.Repos, "repo", nil,
		"a git `URL` that means this repository, besides its remotes; may be repeated")
	flags.StringVar(&options.Clusters, "clusters", "", "a `FILE` of cluster Secrets that the input lacks")
	flags.StringVar(&options.Kubernetes, "kubernetes", "", "the clusters' Kubernetes `VERSION`")
	flags.IntVar((*int)(&options.HelmVersion), "helm-version", 0,
		"render charts as Helm `N` does, 3 or 4 (default: as the Argo CD in the input, else 4)")
}
