package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/command/report"
	"github.com/garboard/garboard/internal/command/upgrade"
)

func newUpgrade(a *app) *cobra.Command {
	var options upgrade.Options
	var requirements []string
	command := &cobra.Command{
		Use:   "upgrade ADDON",
		Short: "Move an addon to another version, and say what else must change",
		Long: `Upgrade edits an addon's version, or with a selector gives some clusters an
override, and brings the lock and fleet.out up to date. It reports the values
that the new chart no longer reads, the defaults that change, and the summary of
the diff. If the fleet then has errors, it reports those too and writes nothing.`,
		Example: `  garboard upgrade karpenter --dry-run
  garboard upgrade karpenter --to 1.8.8 -l env=dev
  garboard upgrade karpenter --to patch
  garboard upgrade karpenter --format markdown   # for a pull request`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeAddonNames,
	}
	c := &checking{app: a}
	choiceFlag(command, &c.format, "format", "how to write the result", "text", "json", "markdown")
	flags := command.Flags()
	flags.StringVar(&options.To, "to", "", "a `VERSION`, a range, patch or minor, instead of the latest release")
	flags.StringArrayVarP(&requirements, "selector", "l", nil,
		"only the clusters whose `LABELS` match, written as for kubectl")
	flags.StringVar(&options.Source, "source", "", "of an addon's several sources, the one at `URL`")
	flags.BoolVar(&options.DryRun, "dry-run", false, "report, and write nothing")
	flags.BoolVar(&options.Force, "force", false, "make the edits even if the fleet then has errors")
	command.RunE = func(command *cobra.Command, args []string) error {
		options.Addon = args[0]
		options.Selector = strings.TrimSpace(strings.Join(requirements, ","))
		options.Compiler = a.options()
		status := a.showProgress(&options.Compiler)
		done, result, err := upgrade.Run(command.Context(), options)
		status.Close()
		if err != nil {
			return c.conclude(nil, err)
		}
		if done == nil {
			return c.conclude(result, nil)
		}
		defer fmt.Fprintln(a.stderr, done.Outcome())
		return c.concludeUpgrade(result, done)
	}
	return command
}

// concludeUpgrade is conclude with the report of an upgrade.
func (c *checking) concludeUpgrade(result *compiler.Result, done *upgrade.Report) error {
	var err error
	switch c.format {
	case "markdown":
		_, err = io.WriteString(c.stdout, done.Markdown(result.Diagnostics))
	case "json":
		err = report.WriteJSON(c.stdout, struct {
			withDiagnostics
			*upgrade.Report
		}{diagnosticsOf(result), done})
	default:
		return c.concludeAfter(done.Text(), result)
	}
	if err != nil {
		return err
	}
	return c.verdict(result)
}
