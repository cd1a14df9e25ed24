package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/inspect"
)

func newExplain(a *app) *cobra.Command {
	var format string
	command := &cobra.Command{
		Use:   "explain CLUSTER/ADDON [KEY] | Kind/name",
		Short: "Say why an addon is on and in its wave, and where a value or an object came from",
		Example: `  garboard explain prd/web
  garboard explain prd/web resources.limits
  garboard explain Deployment/web`,
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: a.completeAddons,
	}
	choiceFlag(command, &format, "format", "how to write the result", "text", "json")
	command.RunE = func(command *cobra.Command, args []string) error {
		cluster, addon, ok := strings.Cut(args[0], "/")
		if !ok {
			return errors.New("name a cluster and an addon, as in prd/cert-manager, or an object, as in Service/web")
		}
		// A cluster's name has no capital, and a kind starts with one.
		if cluster != strings.ToLower(cluster) {
			if len(args) > 1 {
				return errors.New("a key is for the Helm values of CLUSTER/ADDON, and not for an object")
			}
			view := func(result *compiler.Result) (fmt.Stringer, error) {
				return inspect.ExplainObject(result, args[0])
			}
			return a.show(command.Context(), model.Selection{}, format, view)
		}
		view := func(result *compiler.Result) (fmt.Stringer, error) {
			return inspect.Explain(result, cluster, addon, strings.Join(args[1:], ""))
		}
		return a.show(command.Context(), onlyClusters(cluster), format, view)
	}
	return command
}
