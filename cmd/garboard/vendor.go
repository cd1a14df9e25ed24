package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/words"
)

func newVendor(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "vendor DIR",
		Short: "Copy every remote input into a folder, for use as GARBOARD_MIRROR",
		Example: `  garboard vendor mirror
  GARBOARD_MIRROR=mirror garboard compile --check   # at the air-gapped site`,
		Args: cobra.ExactArgs(1),
	}
	c := a.checkFlags(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		options := a.options()
		options.Keep = compiler.KeepNothing
		result, err := a.compile(command.Context(), options)
		count := 0
		if err == nil && c.passes(result) {
			count, err = result.Vendor(command.Context(), a.path(args[0]))
		}
		if err := c.conclude(result, err); err != nil {
			return err
		}
		fmt.Fprintf(a.stderr, "%s holds %s\n", args[0], words.Count(count, "remote input"))
		return nil
	}
	return command
}
