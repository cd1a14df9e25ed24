package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/internal/command/publish"
	"github.com/garboard/garboard/internal/command/rollout"
	"github.com/garboard/garboard/internal/command/rollout/hub"
)

func newStatus(a *app) *cobra.Command {
	var format string
	var preview publish.PreviewOptions
	var live bool
	var access hub.Access
	command := &cobra.Command{
		Use:   "status",
		Short: "Show each cluster's stage, source commit, hold, and the addons that wait",
		Long: `Status compiles the fleet and compares it with the hydrated branch, which it finds
as diff does. It writes nothing. Findings go to stderr.

With --live it reads the server's branch, and the hubs as rollout does.`,
		Example: `  garboard status
  garboard status --live
  garboard status --stage prd --format json
  garboard status --remote origin            # ask the server, not the clone`,
		Args: cobra.NoArgs,
	}
	choiceFlag(command, &format, "format", "how to write the result", "text", "json")
	branch := a.branchFlags(command)
	selected := a.selectionFlags(command)
	hubFlags(command, &access)
	command.Flags().BoolVar(&live, "live", false, "add sync status and health, from the hubs")
	command.Flags().StringVar(&preview.Against, "against", "",
		"compare with a git ref or a folder, `REF|DIR`, instead of the hydrated branch")
	command.MarkFlagsMutuallyExclusive("against", "remote")
	command.PreRunE = branch.check
	command.RunE = func(command *cobra.Command, _ []string) error {
		result, err := branch.compileToPreview(command.Context(), selected, &preview)
		if err != nil {
			return err
		}
		if result.Failed() {
			return a.concludeOnStderr(result)
		}
		var state fmt.Stringer
		if live {
			state, err = rollout.Live(command.Context(), preview, access)
		} else {
			state, err = publish.PreviewState(command.Context(), preview)
		}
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
