package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/command/report"
	"github.com/garboard/garboard/internal/limit"
	"github.com/garboard/garboard/internal/refusal"
	"github.com/garboard/garboard/internal/secret"
)

// errReported ends a command with status 1 after it has printed its findings.
var errReported = errors.New("the input is at fault")

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	a := &app{stdout: stdout, stderr: stderr}
	root := newRoot(a)
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	limits, err := limit.FromEnvironment(os.Getenv)
	if err == nil {
		err = root.ExecuteContext(limit.With(ctx, limits))
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errReported):
		return 1
	case ctx.Err() != nil:
		err = errors.New("interrupted")
	case errors.Is(err, compiler.ErrNoFleet):
		const hint = "`garboard init` starts a fleet, and `garboard lint .` checks hand-written Argo CD files"
		err = fmt.Errorf("%w; %s", err, hint)
	}
	fmt.Fprintln(stderr, "garboard:", report.Printable(secret.Mask(err.Error())))
	if _, isPastLimit := errors.AsType[*limit.Exceeded](err); isPastLimit || refusal.Is(err) {
		return 1
	}
	return 2
}

func newRoot(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "garboard",
		Short: "Compile a fleet of Kubernetes clusters into plain manifests for Argo CD",
		Long: `garboard compiles clusters and addons, described in CUE, into plain manifests and
the Argo CD objects that deploy them. It refuses at commit time what Argo CD or
the API server would refuse at sync time, and changes clusters only through git.

Exit status: 0 fine; 1 the input is at fault, stale or refused; 2 wrong usage,
or the environment failed.`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	flags := root.PersistentFlags()
	flags.StringVarP(&a.dir, "directory", "C", "", "run as if started in `DIR`")
	flags.BoolVar(&a.offline, "offline", false, "contact nothing; use only the cache and GARBOARD_MIRROR")
	flags.BoolVar(&a.noCache, "no-cache", false, "neither use nor keep the results of earlier runs")
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, command.CommandPath())
	})
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Check and ship:", []*cobra.Command{
			newCompile(a), newLint(a), newDiff(a), newPublish(a), newRollout(a), newStatus(a),
		}},
		{"Start a fleet:", []*cobra.Command{newInit(a), newAdd(a), newImport(a)}},
		{"See the fleet:", []*cobra.Command{newLs(a), newRender(a), newExplain(a), newScope(a), newGraph(a)}},
		{"Keep up to date:", []*cobra.Command{newOutdated(a), newUpgrade(a)}},
		{"Operate:", []*cobra.Command{newBootstrap(a), newTeardown(a), newVendor(a), newCache(a)}},
		{"Reference:", []*cobra.Command{newRules(a), newSchema(a), newVersion(a)}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	return root
}
