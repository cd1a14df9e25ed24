package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/command/report"
	"github.com/garboard/garboard/internal/git/clone"
	"github.com/garboard/garboard/internal/secret"
	"github.com/garboard/garboard/internal/terminal"
)

// checking holds the flags of a command that reports diagnostics.
type checking struct {
	*app
	format string
	strict bool
	// sumsUp is set when a rule with many findings is summed up in text.
	sumsUp bool
}

// checkFlags adds --format and --strict to a command. It takes the formats of
// diagnostics, and any others that the command writes itself.
func (a *app) checkFlags(command *cobra.Command, others ...string) *checking {
	c := &checking{app: a}
	choiceFlag(command, &c.format, "format", "how to write the result", append(report.Formats(), others...)...)
	command.Flags().BoolVar(&c.strict, "strict", false, "fail on warnings too")
	return c
}

// passes reports whether a command may act on a result.
func (c *checking) passes(result *compiler.Result) bool {
	return !result.Failed() && (!c.strict || len(result.Diagnostics) == 0)
}

// conclude prints the diagnostics of a run, and returns the error that sets its
// exit status. result may be nil if err is not.
func (c *checking) conclude(result *compiler.Result, err error) error {
	out := report.Report{Rules: compiler.Rules(), Version: version(), Color: terminal.WantsColor(c.stdout)}
	out.SumsUp = c.sumsUp
	if err != nil {
		out.Failure = secret.Mask(err.Error())
	}
	if result != nil {
		out.Diagnostics = result.Diagnostics
		out.Coverage = result.Coverage
		out.Prefix = clone.PathInWorkTree(result.Root)
		out.MainFile = result.Fleet.Origin.File
	}
	if err := errors.Join(err, out.Write(c.stdout, c.format)); err != nil {
		return err
	}
	return c.verdict(result)
}

// verdict sums a result's diagnostics up on stderr, and returns the error that sets the exit status.
func (c *checking) verdict(result *compiler.Result) error {
	tally := report.Tally(result.Diagnostics)
	if result.EnvironmentFailed {
		return errors.New(tally + "; a remote input could not be reached")
	}
	if tally != "" {
		fmt.Fprintln(c.stderr, tally)
	}
	if !c.passes(result) {
		return errReported
	}
	return nil
}
