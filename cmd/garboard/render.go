package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/command/earlier"
	"github.com/garboard/garboard/internal/command/inspect"
	"github.com/garboard/garboard/internal/command/report"
)

func newRender(a *app) *cobra.Command {
	var globs []string
	var handwritten compiler.LintOptions
	command := &cobra.Command{
		Use:   "render [CLUSTER[/ADDON] | --app GLOB PATH...]",
		Short: "Print the objects of some addons or Applications as one YAML stream",
		Long: `Render prints what addons deploy, in an order that kubectl accepts: a cluster's
Namespaces and CRDs first, then its addons wave by wave. It renders only the
selected clusters and their hubs, and writes nothing. Findings go to stderr.

With --app it needs no fleet, and prints what hand-written Applications deploy.`,
		Example: `  garboard render prd/karpenter
  garboard render prd | kubectl diff -f -
  garboard render -l env=dev --addon 'istio-*'
  garboard render --app 'web-*' .`,
		ValidArgsFunction: a.completeAddons,
	}
	selected := a.selectionFlags(command)
	command.Flags().StringArrayVar(&globs, "app", nil,
		"the hand-written Applications that match `GLOB`, or CLUSTER/GLOB; may be repeated")
	handwrittenFlags(command, &handwritten)
	command.RunE = func(command *cobra.Command, args []string) error {
		if err := checkMode(command, len(globs) > 0); err != nil {
			return err
		}
		if len(globs) > 0 {
			handwritten.Paths = args
			return a.renderApplications(command.Context(), handwritten, globs)
		}
		if err := cobra.MaximumNArgs(1)(command, args); err != nil {
			return err
		}

		options := a.options()
		options.Select = selected.selection()
		for _, arg := range args {
			cluster, addon, _ := strings.Cut(arg, "/")
			options.Select.Clusters = append(options.Select.Clusters, cluster)
			if addon != "" {
				options.Select.Addons = append(options.Select.Addons, addon)
			}
		}
		result, err := a.compile(command.Context(), options)
		switch {
		case err != nil:
			return err
		case result.Unmatched != nil:
			return result.Unmatched
		case result.Failed():
			return a.concludeOnStderr(result)
		}
		remarks, err := inspect.Render(a.stdout, result)
		if err != nil {
			return err
		}
		a.remark(remarks)
		return a.concludeOnStderr(result)
	}
	return command
}

// renderApplications prints nothing unless all the Applications that match are rendered whole.
func (a *app) renderApplications(ctx context.Context, options compiler.LintOptions, globs []string) error {
	if len(options.Paths) == 0 {
		return errors.New("--app picks hand-written Applications; give their path, as in `garboard render --app web .`")
	}
	options.Options = a.options()
	progress := a.showProgress(&options.Options)
	result, applications, err := earlier.Select(ctx, options, globs)
	progress.Close()
	if err != nil {
		return err
	}
	if len(applications) == 0 {
		return a.concludeOnStderr(result)
	}
	if failures := inspect.Failures(applications); len(failures) > 0 {
		a.remark(failures)
		return errReported
	}
	remarks, err := inspect.RenderApplications(a.stdout, applications)
	a.remark(remarks)
	return err
}

func (a *app) remark(remarks []string) {
	for _, remark := range remarks {
		fmt.Fprintln(a.stderr, report.Printable(remark))
	}
}
