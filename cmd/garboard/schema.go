package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/compiler"
)

func newSchema(a *app) *cobra.Command {
	var format string
	command := &cobra.Command{
		Use:   "schema",
		Short: "Print the CUE schema of a fleet, or a JSON Schema for YAML clusters",
		Example: `  garboard schema
  garboard schema --format json >cluster.schema.json`,
		Args: cobra.NoArgs,
	}
	choiceFlag(command, &format, "format", "cue for the whole fleet, json for a cluster's YAML file", "cue", "json")
	command.RunE = func(*cobra.Command, []string) error {
		text := compiler.Schema()
		if format == "json" {
			text = compiler.ClusterJSONSchema()
		}
		_, err := io.WriteString(a.stdout, text)
		return err
	}
	return command
}
