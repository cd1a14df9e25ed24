package main

import (
	"cmp"
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/report"
	"github.com/garboard/garboard/internal/command/rollout"
	"github.com/garboard/garboard/internal/command/rollout/hub"
	"github.com/garboard/garboard/internal/secret"
)

func newRollout(a *app) *cobra.Command {
	var options rollout.Options
	var summary string
	command := &cobra.Command{
		Use:   "rollout",
		Short: "Publish stage by stage, and stop at the first clusters that a change hurts",
		Long: `Rollout publishes and pushes one batch of clusters, waits until each Application
that changed is Synced and Healthy with that content, soaks, and goes on. It takes
the first step of a move or rename by itself. Run it again, and it resumes.

It only reads Applications: through the kubeconfig context with the hub's name, or
through Argo CD's API, with ARGOCD_SERVER and ARGOCD_AUTH_TOKEN.`,
		Example: `  garboard rollout --dry-run
  garboard rollout --revert --timeout 30m
  garboard rollout --until canary            # leave the later stages for an approval
  garboard rollout --stage prd --addon web   # a hotfix, whatever the other stages say`,
		Args: cobra.NoArgs,
	}
	c := a.checkFlags(command)
	branch := a.branchFlags(command)
	selected := a.selectionFlags(command)
	checkCommitFlags := a.commitFlags(command, &options.Publish)
	hubFlags(command, &options.Access)
	flags := command.Flags()
	flags.DurationVar(&options.Timeout, "timeout", 15*time.Minute, "wait up to `DURATION` for a batch, less its soak")
	flags.BoolVar(&options.Revert, "revert", false, "put a batch that fails back to what it had")
	flags.StringVar(&options.Until, "until", "", "end after `STAGE`")
	flags.StringVar(&summary, "summary", "", "append a Markdown summary to `FILE`")

	command.PreRunE = func(command *cobra.Command, args []string) error {
		if options.Timeout <= 0 {
			return errors.New("--timeout must be longer than 0, such as 15m")
		}
		// A summary that cannot be written should not wait for the end to say so.
		return cmp.Or(checkCommitFlags(), branch.check(command, args), a.appendSummary(summary, ""))
	}
	command.RunE = func(command *cobra.Command, _ []string) error {
		options.Publish.Push = true
		done := &rollout.Report{Batches: []*rollout.Batch{}}
		result, err := branch.compileToPublish(command.Context(), selected, &options.Publish)
		if err == nil && c.passes(result) {
			options.Publish.Blocks = func(findings []model.Diagnostic) bool {
				result.Report(findings...)
				return !c.passes(result)
			}
			options.Progress = a.stdout
			if c.format != "text" {
				options.Progress = a.stderr
			}
			done, err = rollout.Run(command.Context(), options)
		}

		err = c.concludeRollout(result, done, err)
		summaryErr := a.appendSummary(summary, done.Markdown(failureText(result, err)))
		return cmp.Or(err, summaryErr)
	}
	return command
}

func hubFlags(command *cobra.Command, access *hub.Access) {
	access.Getenv = os.Getenv
	command.Flags().StringVar(&access.Context, "hub-context", "", "read the hub through the kubeconfig context `NAME`")
}

// concludeRollout is conclude with the batches. result may be nil if err is not.
func (c *checking) concludeRollout(result *compiler.Result, done *rollout.Report, err error) error {
	if c.format != "json" || result == nil {
		return c.conclude(result, err)
	}
	if err == nil {
		err = c.verdict(result)
	}
	writeErr := report.WriteJSON(c.stdout, struct {
		withDiagnostics
		*rollout.Report
		Error string `json:"error,omitempty"`
	}{diagnosticsOf(result), done, failureText(result, err)})
	return cmp.Or(err, writeErr)
}

// failureText says why a rollout ended early, or is empty.
func failureText(result *compiler.Result, err error) string {
	switch {
	case err == nil:
		return ""
	case errors.Is(err, errReported):
		return "the fleet has " + report.Tally(result.Diagnostics)
	}
	return secret.Mask(err.Error())
}

// appendSummary does nothing without a file's name.
func (a *app) appendSummary(name, text string) error {
	if name == "" {
		return nil
	}
	file, err := os.OpenFile(a.path(name), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
