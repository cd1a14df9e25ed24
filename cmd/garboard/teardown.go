package main

import (
	"github.com/spf13/cobra"

	"github.com/garboard/garboard/internal/command/runbook"
)

func newTeardown(a *app) *cobra.Command {
	return a.runbookCommand(runbook.Teardown, true, &cobra.Command{
		Use:   "teardown CLUSTER",
		Short: "Print the shell script that takes a cluster down",
		Long: `Teardown prints a shell script, and runs nothing. The script begins with what it
will delete and what will stay. It stops self-healing, frees load balancers,
disks and nodes while their controllers still run, then removes the addons and
the registration. A hub's script takes its spokes down first.`,
		Example: `  garboard teardown dev > down.sh && less down.sh && sh down.sh
  garboard teardown mgmt --context mgmt-admin`,
	})
}
