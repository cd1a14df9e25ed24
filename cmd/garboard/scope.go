package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/inspect"
	"github.com/garboard/garboard/internal/ruleid"
)

func newScope(a *app) *cobra.Command {
	var format string
	command := &cobra.Command{
		Use:   "scope [PROJECT]",
		Short: "Print the tightest AppProject that admits what is rendered",
		Long: `Scope prints, as CUE to paste, the tightest AppProject that admits what the
project's addons render, and lists the rights that are granted but unused.
It works on a project that is too narrow, or not yet declared.`,
		Example: `  garboard scope
  garboard scope platform`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	choiceFlag(command, &format, "format", "how to write the result", "text", "json")
	command.RunE = func(command *cobra.Command, args []string) error {
		view := func(result *compiler.Result) (fmt.Stringer, error) {
			return inspect.Scoped(result, strings.Join(args, ""))
		}
		// The project that scope prints fixes these errors, so they do not fail it.
		return a.show(command.Context(), model.Selection{}, format, view, ruleid.DefaultProject, ruleid.UnknownProject,
			ruleid.ProjectSource, ruleid.ProjectDestination, ruleid.ProjectResource)
	}
	return command
}
