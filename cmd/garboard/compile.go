package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/tree"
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
		ctx, options := command.Context(), a.options()
		options.Update, options.FrozenLock, options.FilesOnly = update, check, true
		result, err := a.compile(ctx, options)
		var written compiler.Written
		switch {
		case err != nil:
		case check:
			err = result.Check(ctx, a.path(out))
		case c.passes(result):
			written, err = result.Write(ctx, a.path(out))
		}
		if err := c.conclude(result, err); err != nil {
			return err
		}
		fmt.Fprintf(a.stderr, "%s: %s\n", describeFleet(result), describeWritten(written, cmp.Or(out, result.Fleet.Out)))
		return nil
	}
	return command
}

func describeFleet(result *compiler.Result) string {
	addons, clusters := 0, 0
	for _, file := range result.Files {
		folder, isIndex := strings.CutSuffix(file.Path, "/"+tree.Index)
		if steps := strings.Count(folder, "/"); isIndex && steps == strings.Count(tree.Addon("", ""), "/") {
			addons++
		} else if isIndex && steps == strings.Count(tree.Apps(""), "/") {
			clusters++
		}
	}
	return words.Count(addons, "addon") + " on " + words.Count(clusters, "cluster")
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
