package main

import (
	"github.com/spf13/cobra"

	"github.com/garboard/garboard/internal/command/runbook"
)

func newBootstrap(a *app) *cobra.Command {
	return a.runbookCommand(runbook.Bootstrap, false, &cobra.Command{
		Use:   "bootstrap CLUSTER",
		Short: "Print the shell script that brings a cluster up",
		Long: `Bootstrap prints a shell script, and runs nothing. For a hub, the script installs
Argo CD and what it depends on, then hands the fleet over to it. For a spoke, it
gives the hub an account that can write only the kinds deployed there, and
registers the spoke. It can be run again safely.`,
		Example: `  garboard bootstrap mgmt > mgmt.sh && sh mgmt.sh
  garboard bootstrap dev --context dev-admin --hub-context mgmt-admin`,
	})
}
