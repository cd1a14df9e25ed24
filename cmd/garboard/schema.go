package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/command/editor"
	"github.com/garboard/garboard/schema"
)

func newSchema(a *app) *cobra.Command {
	var format, addon string
	var write, config bool
	command := &cobra.Command{
		Use:   "schema",
		Short: "Print the schema of a fleet or of a chart's values, or add it to the fleet for editors",
		Long: `Schema prints the CUE schema of a fleet, or a JSON Schema for clusters in YAML.

With --write it puts the CUE schema into the fleet, where "cue vet -c=false ./..."
and CUE's language server find it. Run that again after upgrading garboard. It
overwrites only its own file, which garboard itself does not use.`,
		Example: `  garboard schema
  garboard schema --write
  garboard schema --format json >cluster.schema.json
  garboard schema --values karpenter --format json >karpenter.schema.json
  garboard schema --config >garboard.schema.json`,
		Args: cobra.NoArgs,
	}
	choiceFlag(command, &format, "format", "CUE, or JSON Schema for a cluster's YAML file or for values", "cue", "json")
	command.Flags().StringVar(&addon, "values", "", "describe the values of the chart of `[CLUSTER/]ADDON`")
	command.Flags().BoolVar(&write, "write", false, "add the schema to the fleet, or renew it")
	command.Flags().BoolVar(&config, "config", false, "print the JSON Schema of .garboard.yaml")
	command.MarkFlagsMutuallyExclusive("write", "values", "config")
	command.MarkFlagsMutuallyExclusive("write", "format")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if write {
			return a.writeSchema()
		}
		if command.Flags().Changed("values") {
			return a.printValuesSchema(command.Context(), addon, format)
		}
		text := compiler.Schema()
		switch {
		case config:
			text = schema.Config
		case format == "json":
			text = compiler.ClusterJSONSchema()
		}
		_, err := io.WriteString(a.stdout, text)
		return err
	}
	return command
}

func (a *app) writeSchema() error {
	written, err := editor.WriteSchema(a.dir)
	if err != nil {
		return err
	}
	if len(written) == 0 {
		fmt.Fprintln(a.stderr, compiler.SchemaFile, "is up to date")
	} else {
		fmt.Fprintln(a.stderr, "wrote", strings.Join(written, ", "))
	}
	return nil
}

func (a *app) printValuesSchema(ctx context.Context, argument, format string) error {
	target, err := editor.FindTarget(ctx, a.dir, argument)
	if err != nil {
		return err
	}
	options := a.options()
	if target.Cluster != "" {
		options.Select = onlyClusters(target.Cluster)
		options.Select.Addons = []string{target.Addon}
	}
	result, err := a.compile(ctx, options)
	if err != nil {
		return err
	}
	// The schema is how wrong values get mended, so errors count only if they keep the chart from loading.
	values, err := editor.DescribeValues(result, target)
	switch {
	case err == nil:
		return a.print(format, values)
	case result.Failed():
		return a.concludeOnStderr(result)
	case result.Unmatched != nil:
		return result.Unmatched
	}
	return err
}
