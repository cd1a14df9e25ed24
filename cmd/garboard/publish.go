package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/command/publish"
	"github.com/garboard/garboard/internal/command/report"
)

func newPublish(a *app) *cobra.Command {
	var options publish.Options
	command := &cobra.Command{
		Use:   "publish",
		Short: "Commit the fleet's manifests to the hydrated branch",
		Long: `Publish compiles the fleet and commits the result to fleet.branch, without touching
the work tree, the index or HEAD. It refuses on any error, on uncommitted changes,
on a deletion that is not permitted, and when the branch has a newer source.

With a selection it moves only that; without one, all that is not held, for which
a fleet with stages needs --all-stages.

With --push it builds on the remote's tip and never forces. It signs in as git
does, unless GARBOARD_GIT_TOKEN or --ssh-key is given.`,
		Example: `  garboard publish                           # move the local branch
  garboard publish --push
  garboard publish --push --stage dev
  garboard publish --push --cluster prd-eu --rollback # from an older commit
  garboard publish --push --to hydrated-next # for a pull request into a protected branch
  garboard publish --push --prepare          # first step of a rename or move
  garboard publish --push --dry-run`,
		Args: cobra.NoArgs,
	}
	c := a.checkFlags(command)
	branch := a.branchFlags(command)
	selected := a.selectionFlags(command)
	flags := command.Flags()
	flags.BoolVar(&options.Push, "push", false, "publish to the remote instead of the local branch")
	flags.StringVar(&options.To, "to", "", "build on the hydrated branch, but put the commit on `BRANCH`")
	flags.BoolVar(&options.Prepare, "prepare", false, "commit only the first step of a move or removal that takes two")
	flags.BoolVar(&options.AllStages, "all-stages", false, "publish to every stage at once")
	command.MarkFlagsMutuallyExclusive("all-stages", "stage")
	checkCommitFlags := a.commitFlags(command, &options)
	command.PreRunE = func(command *cobra.Command, args []string) error {
		if branch.remote != "" && !options.Push {
			return errors.New("--remote needs --push; without it only the local branch moves")
		}
		return cmp.Or(checkCommitFlags(), branch.check(command, args))
	}
	command.RunE = func(command *cobra.Command, _ []string) error {
		result, err := branch.compileToPublish(command.Context(), selected, &options)
		if err != nil || !c.passes(result) {
			return c.conclude(result, err)
		}
		options.Blocks = func(findings []model.Diagnostic) bool {
			result.Report(findings...)
			return !c.passes(result)
		}
		outcome, err := publish.Publish(command.Context(), options)
		if err != nil {
			return c.conclude(result, err)
		}
		return c.concludePublish(result, outcome)
	}
	return command
}

// compileEarlier stays offline, so that an old commit cannot send a request or a token anywhere.
func (a *app) compileEarlier(ctx context.Context, dir string) *diff.Compiled {
	options := a.options()
	options.Dir = dir
	options.Offline = true
	options.NoResults = true
	options.Keep = compiler.KeepFiles
	result, err := a.compile(ctx, options)
	if err != nil || result.Failed() {
		return nil
	}
	return &diff.Compiled{Fleet: result.Fleet, Files: result.Files}
}

// commitFlags adds the flags that publish and rollout share. It returns a function to call once they are parsed.
func (a *app) commitFlags(command *cobra.Command, options *publish.Options) (check func() error) {
	var signKey string
	flags := command.Flags()
	flags.BoolVar(&options.DryRun, "dry-run", false, "run every check, but make no commit")
	flags.BoolVar(&options.AllowDirty, "allow-dirty", false,
		"publish even with uncommitted changes to the fleet's inputs")
	flags.BoolVar(&options.Rollback, "rollback", false,
		"publish even if the branch was built from a commit that this one does not contain")
	flags.BoolVar(&options.First, "first", false,
		"state that the fleet has never been published, so that a missing branch is no warning")
	flags.StringVar(&options.SourceCommit, "source-commit", "",
		"name `SHA` as the source, where the checkout cannot be read")
	flags.StringVar(&options.Author.Name, "author-name", "",
		"commit as `NAME`, instead of GIT_AUTHOR_NAME or git's user.name")
	flags.StringVar(&options.Author.Email, "author-email", "",
		"commit as `EMAIL`, instead of GIT_AUTHOR_EMAIL or git's user.email")
	flags.StringVar(&signKey, "sign-key", "",
		"sign with the OpenPGP or SSH private key in `FILE`; "+publish.PassphraseVariable+" unlocks it")

	return func() (err error) {
		options.Author.Name = cmp.Or(options.Author.Name, os.Getenv("GIT_AUTHOR_NAME"))
		options.Author.Email = cmp.Or(options.Author.Email, os.Getenv("GIT_AUTHOR_EMAIL"))
		options.Committer.Name = os.Getenv("GIT_COMMITTER_NAME")
		options.Committer.Email = os.Getenv("GIT_COMMITTER_EMAIL")
		if signKey != "" {
			options.Signer, err = a.readSigner(signKey)
		}
		return cmp.Or(err, options.Author.Check(), options.Committer.Check())
	}
}

func (a *app) readSigner(name string) (*publish.Signer, error) {
	key, err := os.ReadFile(a.path(name))
	if err != nil {
		// The name is left out in case it is the key itself.
		return nil, fmt.Errorf("the file given to --sign-key cannot be read: %w", errors.Unwrap(err))
	}
	signer, err := publish.NewSigner(key, os.Getenv(publish.PassphraseVariable))
	if err != nil {
		return nil, fmt.Errorf("cannot sign with %s: %w", name, err)
	}
	return signer, nil
}

// concludePublish is conclude with what became of the branch.
func (c *checking) concludePublish(result *compiler.Result, outcome *publish.Outcome) error {
	if c.format == "json" {
		err := report.WriteJSON(c.stdout, struct {
			withDiagnostics
			*publish.Outcome
		}{diagnosticsOf(result), outcome})
		return cmp.Or(err, c.verdict(result))
	}
	if err := c.conclude(result, nil); err != nil {
		return err
	}
	out := c.stdout
	if c.format != "text" {
		out = c.stderr
	}
	for line := range strings.SplitSeq(outcome.String(), "\n") {
		if _, err := fmt.Fprintln(out, report.Printable(line)); err != nil {
			return err
		}
	}
	return nil
}
