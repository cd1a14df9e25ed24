package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/report"
	"github.com/garboard/garboard/internal/secret"
	"github.com/garboard/garboard/internal/terminal"
)

// app is what the commands share: their streams and their common flags.
type app struct {
	stdout, stderr   io.Writer
	dir              string
	offline, noCache bool
}

// path resolves a path from the command line, which -C applies to.
func (a *app) path(name string) string {
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(a.dir, name)
}

// options returns the compiler's options from the common flags and the environment.
func (a *app) options() compiler.Options {
	cache := os.Getenv("GARBOARD_CACHE")
	if user, err := os.UserCacheDir(); cache == "" && err == nil {
		cache = filepath.Join(user, "garboard")
	}
	return compiler.Options{
		Dir: a.dir, Offline: a.offline, CacheDir: cache, NoResults: a.noCache,
		Mirror: os.Getenv("GARBOARD_MIRROR"), GitToken: os.Getenv("GARBOARD_GIT_TOKEN"),
	}
}

// compile compiles the fleet, showing progress if that takes long.
func (a *app) compile(ctx context.Context, options compiler.Options) (*compiler.Result, error) {
	status := terminal.NewStatus(a.stderr)
	defer status.Close()
	options.Progress = status.Set
	return compiler.Compile(ctx, options)
}

// checking holds the flags of a command that reports diagnostics.
type checking struct {
	*app
	format string
	strict bool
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
	if err != nil {
		out.Failure = secret.Mask(err.Error())
	}
	if result != nil {
		out.Diagnostics, out.Prefix = result.Diagnostics, repositoryPrefix(result.Root)
	}
	if err = errors.Join(err, out.Write(c.stdout, c.format)); err != nil {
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

// repositoryPrefix returns a folder's path within its git work tree, which CI annotations need.
func repositoryPrefix(root string) string {
	for top := root; top != filepath.Dir(top); top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			prefix, _ := filepath.Rel(top, root)
			return filepath.ToSlash(prefix)
		}
	}
	return ""
}

// choice is a flag that takes one of a few words.
type choice struct {
	value   *string
	allowed []string
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return errors.New("use one of " + strings.Join(c.allowed, ", "))
	}
	*c.value = value
	return nil
}

// choiceFlag adds a flag whose default is the first of the allowed words.
func choiceFlag(command *cobra.Command, value *string, name, usage string, allowed ...string) {
	*value = allowed[0]
	command.Flags().Var(choice{value, allowed}, name, usage)
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
}
