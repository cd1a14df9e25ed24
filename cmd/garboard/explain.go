package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/command/inspect"
)

func newExplain(a *app) *cobra.Command {
	var format string
	command := &cobra.Command{
		Use:   "explain CLUSTER/ADDON [KEY]",
		Short: "Say why an addon is on, why it is in its wave, and where each value came from",
		Example: `  garboard explain prd/web
  garboard explain prd/web resources.limits`,
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: a.completeAddons,
	}
	choiceFlag(command, &format, "format", "how to write the result", "text", "json")
	command.RunE = func(command *cobra.Command, args []string) error {
		cluster, addon, ok := strings.Cut(args[0], "/")
		if !ok {
			return errors.New("name a cluster and an addon, as in prd/cert-manager")
		}
		view := func(result *compiler.Result) (fmt.Stringer, error) {
			return inspect.Explain(result, cluster, addon, strings.Join(args[1:], ""))
		}
		return a.show(command.Context(), onlyClusters(cluster), format, view)
	}
	return command
}
