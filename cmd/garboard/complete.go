package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/compiler"
)

// completeClusters completes a command's first argument with the fleet's clusters.
func (a *app) completeClusters(command *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	var names []string
	if len(args) == 0 {
		outline, _ := compiler.ReadOutline(command.Context(), a.dir)
		for _, cluster := range outline.Clusters {
			names = append(names, cluster.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// completeAddonNames completes a command's first argument with the fleet's addons.
func (a *app) completeAddonNames(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	var names []string
	if len(args) == 0 {
		addons, _ := compiler.Addons(a.dir)
		names = slices.Sorted(maps.Keys(addons))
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
