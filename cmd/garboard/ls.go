package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/command/inspect"
)

func newLs(a *app) *cobra.Command {
	var format string
	var requirements []string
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
	command.Flags().StringArrayVarP(&requirements, "selector", "l", nil, "only the clusters whose `LABELS` match, written as for kubectl")
	command.Flags().BoolVar(&images, "images", false, "list the container images instead")
	command.RunE = func(command *cobra.Command, _ []string) error {
		selector, err := labels.Parse(strings.Join(requirements, ","))
		if err != nil {
			return fmt.Errorf("--selector takes labels as in env=prd,tier!=edge: %w", err)
		}
		return a.show(command.Context(), format, func(result *compiler.Result) (fmt.Stringer, error) {
			if images {
				return inspect.ListImages(result, selector), nil
			}
			return inspect.List(result, selector), nil
		})
	}
	return command
}
