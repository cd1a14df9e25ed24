package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/words"
)

func newCompile(a *app) *cobra.Command {
	var out string
	var check, update bool
	command := &cobra.Command{
		Use:   "compile",
		Short: "Check the fleet, then write its manifests and its lock",
		Long: `Compile checks the fleet, then writes the generated tree to fleet.out and brings
garboard.lock up to date. On any error it writes nothing.`,
		Example: `  garboard compile
  garboard compile --check --format github   # the gate in CI
  garboard compile --update                  # resolve remote inputs afresh`,
		Args: cobra.NoArgs,
	}
	c := a.checkFlags(command)
	command.Flags().StringVar(&out, "out", "", "use `DIR` instead of fleet.out")
	command.Flags().BoolVar(&check, "check", false, "write nothing; fail if the tree or the lock is out of date")
	command.Flags().BoolVar(&update, "update", false, "resolve every remote input afresh")
	command.MarkFlagsMutuallyExclusive("check", "update")
	command.RunE = func(command *cobra.Command, _ []string) error {
		options := a.options()
		options.Update = update
		options.FrozenLock = check
		options.FilesOnly = true
		options.Keep = compiler.KeepNothing
		status := a.showProgress(&options)
		output := compiler.Output{Dir: a.path(out), Check: check, Strict: c.strict}
		result, written, err := compiler.CompileTo(command.Context(), options, output)
		status.Close()
		if err := c.conclude(result, err); err != nil {
			return err
		}
		changes := describeWritten(written, cmp.Or(out, result.Fleet.Out))
		fmt.Fprintf(a.stderr, "%s: %s\n", describeFleet(result), changes)
		return nil
	}
	return command
}

func describeFleet(result *compiler.Result) string {
	return words.Count(result.Totals.Addons, "addon") + " on " + words.Count(result.Totals.Clusters, "cluster")
}

func describeWritten(written compiler.Written, out string) string {
	text := out + " is up to date"
	switch {
	case out == "":
		text = "no copy is kept, as fleet.out is null"
	case written.Removed > 0:
		text = fmt.Sprintf("wrote %s to %s and removed %d", words.Count(written.Files, "file"), out, written.Removed)
	case written.Files > 0:
		text = fmt.Sprintf("wrote %s to %s", words.Count(written.Files, "file"), out)
	}
	if written.Lock {
		text += "; updated the lock"
	}
	return text
}
