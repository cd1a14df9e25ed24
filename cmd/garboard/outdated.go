package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/command/report"
	"github.com/garboard/garboard/internal/command/upgrade"
)

func newOutdated(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "outdated",
		Short: "List the versions of charts and git sources, and the newer ones",
		Long: `Outdated lists each chart and git source with the versions in use, and the newest
patch, minor and major release. It says when the newest is deprecated, or refuses
a cluster's Kubernetes. It writes nothing, and a newer version does not fail it.`,
		Example: `  garboard outdated
  garboard outdated -l env=prd
  garboard outdated --format json`,
		Args: cobra.NoArgs,
	}
	c := &checking{app: a}
	choiceFlag(command, &c.format, "format", "how to write the result", "text", "json")
	selected := a.selectionFlags(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		options := a.options()
		options.Select = selected.selection()
		survey, err := compiler.NewSurvey(command.Context(), options)
		if err == nil {
			err = survey.Unmatched
		}
		if err != nil {
			return c.conclude(nil, err)
		}
		sources := upgrade.Outdated(command.Context(), survey)
		if err := command.Context().Err(); err != nil {
			return err
		}
		if c.format == "text" {
			_, err := io.WriteString(a.stdout, upgrade.Table(sources))
			// An error may hide a source or its versions, so no sum would be true.
			if !survey.Failed() {
				fmt.Fprintln(a.stderr, upgrade.Tally(sources))
			}
			return c.conclude(survey.Result, err)
		}
		err = report.WriteJSON(a.stdout, struct {
			withDiagnostics
			Addons []upgrade.Source `json:"addons"`
		}{diagnosticsOf(survey.Result), sources})
		if err != nil {
			return err
		}
		return c.verdict(survey.Result)
	}
	return command
}
