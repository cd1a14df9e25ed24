package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/command/inspect"
)

func newLs(a *app) *cobra.Command {
	var format string
	var images bool
	command := &cobra.Command{
		Use:   "ls",
		Short: "List clusters by addons, with versions",
		Example: `  garboard ls
  garboard ls -l env=prd --format json
  garboard ls --images`,
		Args: cobra.NoArgs,
	}
	choiceFlag(command, &format, "format", "how to write the result", "text", "json")
	selected := a.selectionFlags(command)
	command.Flags().BoolVar(&images, "images", false, "list the container images instead")
	command.RunE = func(command *cobra.Command, _ []string) error {
		view := func(result *compiler.Result) (fmt.Stringer, error) {
			// That no cluster has the labels is a valid answer, not an error.
			if result.Unmatched != nil && !errors.Is(result.Unmatched, compiler.ErrNoLabels) {
				return nil, result.Unmatched
			}
			if images {
				return inspect.ListImages(result), nil
			}
			return inspect.List(result), nil
		}
		return a.show(command.Context(), selected.selection(), format, view)
	}
	return command
}
