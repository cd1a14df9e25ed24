package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/internal/command/importer"
	"github.com/garboard/garboard/internal/words"
)

func newImport(a *app) *cobra.Command {
	var options importer.Options
	command := &cobra.Command{
		Use:   "import PATH...",
		Short: "Convert a hand-written Argo CD repository into a fleet",
		Long: `Import writes a fleet, in the current folder, for the Applications that
"garboard lint PATH" finds. It keeps their names, so Argo CD adopts what runs.

It compiles the fleet and compares each Application's objects with the original's.
It then lists every difference, all that it could not convert, and the steps that
detach the old parents. It copies no credential and overwrites nothing.`,
		Example: `  mkdir fleet && cd fleet
  garboard import ../gitops --kubernetes 1.33
  garboard import ../gitops --clusters clusters.yaml --fleet-repo https://github.com/acme/fleet.git`,
		Args: cobra.MinimumNArgs(1),
	}
	handwrittenFlags(command, &options.LintOptions)
	command.Flags().StringVar(&options.FleetRepo, "fleet-repo", "",
		"the git `URL` for fleet.repo (default: the imported repository)")
	command.RunE = func(command *cobra.Command, paths []string) error {
		options.Options = a.options()
		options.Paths = paths
		status := a.showProgress(&options.Options)
		report, err := importer.Import(command.Context(), options)
		status.Close()
		if report != nil {
			fmt.Fprint(a.stdout, report.Text())
		}
		if err != nil {
			return err
		}
		fmt.Fprintln(a.stderr, "wrote", words.Count(len(report.Files), "file"))
		return nil
	}
	return command
}
