package main

import (
	"github.com/spf13/cobra"

	"github.com/garboard/garboard/internal/command/publish"
)

func newStatus(a *app) *cobra.Command {
	var format string
	command := &cobra.Command{
		Use:   "status",
		Short: "Show each cluster's stage, source commit, hold, and the addons that wait",
		Long: `Status compiles the fleet and compares it with the hydrated branch, which it finds
as diff does. It writes nothing. Findings go to stderr.`,
		Example: `  garboard status
  garboard status --stage prd --format json
  garboard status --remote origin            # ask the server, not the clone`,
		Args: cobra.NoArgs,
	}
	choiceFlag(command, &format, "format", "how to write the result", "text", "json")
	branch := a.branchFlags(command)
	selected := a.selectionFlags(command)
	command.PreRunE = branch.check
	command.RunE = func(command *cobra.Command, _ []string) error {
		var preview publish.PreviewOptions
		result, err := branch.compileToPreview(command.Context(), selected, &preview)
		if err != nil {
			return err
		}
		if result.Failed() {
			return a.concludeOnStderr(result)
		}
		state, err := publish.PreviewState(command.Context(), preview)
		if err != nil {
			return err
		}
		if err := a.print(format, state); err != nil {
			return err
		}
		return a.concludeOnStderr(result)
	}
	return command
}
