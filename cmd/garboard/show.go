package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/report"
)

// show runs a command that shows the fleet. A fleet with errors is still shown
// as far as it is known, since that is how errors are tracked down: they go to
// stderr and set the exit status, unless their rule is one of those excused.
func (a *app) show(ctx context.Context, format string, view func(*compiler.Result) (fmt.Stringer, error), excused ...string) error {
	result, err := a.compile(ctx, a.options())
	if err != nil {
		return err
	}
	result.Diagnostics = slices.DeleteFunc(result.Diagnostics, func(d model.Diagnostic) bool {
		return d.Severity != model.Error || slices.Contains(excused, d.Rule)
	})
	if shown, err := view(result); err != nil && !result.Failed() {
		return err
	} else if err == nil && (!result.Failed() || len(result.Applications) > 0) {
		if err := a.print(format, shown); err != nil {
			return err
		}
	}
	toStderr := &checking{app: &app{stdout: a.stderr, stderr: a.stderr}, format: "text"}
	return toStderr.conclude(result, nil)
}

func (a *app) print(format string, shown fmt.Stringer) error {
	if format == "json" {
		return report.WriteJSON(a.stdout, shown)
	}
	_, err := io.WriteString(a.stdout, shown.String())
	return err
}

// completeClusters completes a command's first argument with the fleet's clusters.
func (a *app) completeClusters(command *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	var names []string
	if len(args) == 0 {
		clusters, _ := compiler.Clusters(command.Context(), a.dir)
		for _, cluster := range clusters {
			names = append(names, cluster.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// completeAddons completes a command's first argument with CLUSTER/ADDON.
func (a *app) completeAddons(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	clusters, _ := compiler.Clusters(command.Context(), a.dir)
	name, _, chosen := strings.Cut(typed, "/")
	var words []string
	for _, cluster := range clusters {
		if !chosen {
			words = append(words, cluster.Name+"/")
		}
		for _, placement := range cluster.Addons {
			if chosen && cluster.Name == name {
				words = append(words, name+"/"+placement.Addon)
			}
		}
	}
	if !chosen {
		return words, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	}
	return words, cobra.ShellCompDirectiveNoFileComp
}
