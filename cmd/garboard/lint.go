package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func newLint(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:     "lint",
		Short:   "Run the checks alone",
		Example: `  garboard lint`,
		Args:    cobra.NoArgs,
	}
	c := a.checkFlags(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		result, err := a.compile(command.Context(), a.options())
		if err := c.conclude(result, err); err != nil || len(result.Diagnostics) > 0 {
			return err
		}
		fmt.Fprintf(a.stderr, "%s: no findings\n", describeFleet(result))
		return nil
	}
	return command
}
