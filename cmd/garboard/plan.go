package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/command/report"
	"github.com/garboard/garboard/internal/command/runbook"
	"github.com/garboard/garboard/internal/refusal"
)

// planCommand gives bootstrap or teardown its flags and its body.
func (a *app) planCommand(write func(*compiler.Result, string, runbook.Options) (runbook.Script, error), command *cobra.Command) *cobra.Command {
	var options runbook.Options
	flags := command.Flags()
	flags.StringVar(&options.Context, "context", "", "the cluster's kubeconfig context `NAME` (default: the cluster's name, or else kind-<name>)")
	flags.StringVar(&options.HubContext, "hub-context", "", "the context `NAME` of its hub (default: likewise)")
	flags.BoolVar(&options.NoWait, "no-wait", false, "do not wait for pods, hooks or deletions")
	command.Args, command.ValidArgsFunction = cobra.ExactArgs(1), a.completeClusters
	command.RunE = func(command *cobra.Command, args []string) error {
		result, err := a.compile(command.Context(), a.options())
		if err != nil {
			return err
		}
		// Findings go to stderr, since stdout may be piped into a shell.
		if result.Failed() {
			onStderr := checking{app: &app{stdout: a.stderr, stderr: a.stderr}, format: "text"}
			return onStderr.conclude(result, nil)
		}
		if err := result.Check(command.Context(), ""); err != nil {
			return err
		}
		stale := result.Failed()
		if result.Fleet.Out != "" && !stale {
			options.Tree = filepath.Join(result.Root, filepath.FromSlash(result.Fleet.Out))
		}
		script, err := write(result, args[0], options)
		switch {
		case err != nil:
			return &refusal.Error{Cause: err}
		case stale && script.Carries:
			fmt.Fprintf(a.stderr, "%s is missing or stale, so the script carries its manifests; `garboard compile` brings it up to date\n", report.Printable(result.Fleet.Out))
		case stale:
			fmt.Fprintf(a.stderr, "%s is missing or stale; the script goes by the fleet as it is now\n", report.Printable(result.Fleet.Out))
		case result.Fleet.Out == "" && script.Carries:
			fmt.Fprintln(a.stderr, "fleet.out is null, so the script carries its manifests")
		}
		_, err = fmt.Fprint(a.stdout, script.Text)
		return err
	}
	return command
}
