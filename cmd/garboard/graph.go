package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/command/inspect"
)

func newGraph(a *app) *cobra.Command {
	var format string
	command := &cobra.Command{
		Use:   "graph [CLUSTER]",
		Short: "Draw the order of a cluster's addons, with the reason for each edge",
		Example: `  garboard graph prd
  garboard graph prd --format dot | dot -Tsvg >prd.svg`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeClusters,
	}
	choiceFlag(command, &format, "format", "the language of the drawing", "mermaid", "dot")
	command.RunE = func(command *cobra.Command, args []string) error {
		view := func(result *compiler.Result) (fmt.Stringer, error) {
			return inspect.Graph(result, args, format)
		}
		return a.show(command.Context(), onlyClusters(args...), format, view)
	}
	return command
}
