package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/catalog"
	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/inspect"
	"github.com/garboard/garboard/internal/command/publish"
	"github.com/garboard/garboard/internal/command/scope"
	"github.com/garboard/garboard/internal/ruleid"
)

// projectRules are those whose errors the right project mends, so they do not fail scope.
var projectRules = []ruleid.ID{
	ruleid.DefaultProject, ruleid.UnknownProject, ruleid.ProjectSource, ruleid.ProjectDestination,
	ruleid.ProjectResource,
}

// scoping holds the flags of scope.
type scoping struct {
	*branchAccess
	format, against string
	// isBranchUnknown is set once the published tree has been looked for in vain.
	isBranchUnknown bool
}

func newScope(a *app) *cobra.Command {
	var write bool
	command := &cobra.Command{
		Use:   "scope [PROJECT]",
		Short: "Print or write the tightest AppProject that admits what is rendered",
		Long: `Scope prints, as CUE, the tightest AppProject that admits what the project's
addons render, and lists the rights that are granted but unused. It works on a
project that is too narrow, or not yet declared. With --write it edits the fleet.

Rights that published objects still need count as used, since Argo CD deletes
only what the project admits. Scope reads the hydrated branch from the clone.
If the clone lacks it, --write reads fleet.repo before it removes a right.`,
		Example: `  garboard scope
  garboard scope platform
  garboard scope --write`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	s := &scoping{branchAccess: a.remoteFlags(command)}
	choiceFlag(command, &s.format, "format", "how to write the result", "text", "json")
	command.Flags().BoolVar(&write, "write", false, "add the rights that are missing, and remove those that are unused")
	command.Flags().StringVar(&s.against, "against", "",
		"take a git ref or a folder, `REF|DIR`, for what is published, instead of the hydrated branch")
	command.MarkFlagsMutuallyExclusive("against", "remote")
	command.RunE = func(command *cobra.Command, args []string) error {
		if write {
			return s.write(command.Context(), strings.Join(args, ""))
		}
		return s.printTightest(command.Context(), strings.Join(args, ""))
	}
	return command
}

func (s *scoping) printTightest(ctx context.Context, name string) error {
	view := func(result *compiler.Result) (fmt.Stringer, error) {
		published, err := s.published(ctx, result)
		if err != nil {
			return nil, err
		}
		scopes, err := inspect.Scoped(result, published, name)
		if slices.ContainsFunc(scopes.Projects, func(project inspect.Scope) bool { return len(project.Unused) > 0 }) {
			s.warnOfUnknownBranch(result)
		}
		return scopes, err
	}
	return s.show(ctx, model.Selection{}, s.format, view, projectRules...)
}

func (s *scoping) write(ctx context.Context, name string) error {
	check := func() (*compiler.Result, error) { return s.compile(ctx, s.options()) }
	result, err := check()
	if err != nil {
		return err
	}
	if others := errorsOf(result, projectRules...); others.Failed() {
		fmt.Fprintln(s.stderr, "nothing was written: an addon with an error may need rights that cannot be seen")
		return s.concludeOnStderr(others)
	}
	if slices.ContainsFunc(result.Fleet.Holds, func(hold model.Hold) bool { return hold.Failed }) {
		return errors.New("nothing was written: a held addon has an error, and may need rights that cannot be seen")
	}
	published, err := s.published(ctx, result)
	if err != nil {
		return err
	}
	names, err := inspect.ProjectNames(result, name)
	if err != nil {
		return err
	}
	plan, err := scope.NewPlan(result, published, names)
	if err != nil {
		return err
	}
	// Nothing is published to the repository that init makes up.
	if plan.Narrows() && s.isBranchUnknown && result.Fleet.Repo != catalog.PlaceholderRepo {
		if published, err = s.readPublished(ctx, result, s.offline); err != nil {
			return fmt.Errorf("nothing was written, since published objects may need a right that would go: %w", err)
		}
		if plan, err = scope.NewPlan(result, published, names); err != nil {
			return err
		}
	}
	after, err := plan.Write(result, check)
	if err != nil {
		return err
	}
	if err := s.print(s.format, plan); err != nil {
		return err
	}
	return s.concludeOnStderr(errorsOf(after))
}

// errorsOf returns a result with only its errors, less those of some rules.
func errorsOf(result *compiler.Result, ignored ...ruleid.ID) *compiler.Result {
	filtered := *result
	filtered.Diagnostics = slices.DeleteFunc(slices.Clone(result.Diagnostics), func(each model.Diagnostic) bool {
		return each.Severity != model.Error || slices.Contains(ignored, ruleid.ID(each.Rule))
	})
	return &filtered
}

// published contacts a server only if --remote names it.
func (s *scoping) published(ctx context.Context, result *compiler.Result) ([]*model.Application, error) {
	applications, err := s.readPublished(ctx, result, s.offline || s.remote == "")
	if err != nil && s.against == "" && s.remote == "" {
		s.isBranchUnknown = true
		return nil, ctx.Err()
	}
	return applications, err
}

func (s *scoping) readPublished(
	ctx context.Context, result *compiler.Result, offline bool,
) ([]*model.Application, error) {
	applications, err := publish.PreviewAddons(ctx, publish.PreviewOptions{
		Source:  s.source(result.Root, result.Fleet),
		Against: s.against,
		Dir:     s.dir,
		Offline: offline,
		Command: "scope",
	})
	return scope.WithMoved(result, applications), err
}

func (s *scoping) warnOfUnknownBranch(result *compiler.Result) {
	if s.isBranchUnknown {
		fmt.Fprintf(s.stderr, "warning: branch %s is not in this clone, so nothing counts as published; "+
			"if something is, fetch the branch or pass --remote before you narrow a project\n", result.Fleet.Branch)
	}
}
