package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/internal/command/inspect"
	"github.com/garboard/garboard/internal/command/report"
)

func newRender(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "render [CLUSTER[/ADDON]]",
		Short: "Print the objects of some addons as one YAML stream",
		Long: `Render prints what addons deploy, in an order that kubectl accepts: a cluster's
Namespaces and CRDs first, then its addons wave by wave. It renders only the
selected clusters and their hubs, and writes nothing. Findings go to stderr.`,
		Example: `  garboard render prd/karpenter
  garboard render prd | kubectl diff -f -
  garboard render -l env=dev --addon 'istio-*'`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeAddons,
	}
	selected := a.selectionFlags(command)
	command.RunE = func(command *cobra.Command, args []string) error {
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
		for _, remark := range remarks {
			fmt.Fprintln(a.stderr, report.Printable(remark))
		}
		return a.concludeOnStderr(result)
	}
	return command
}
