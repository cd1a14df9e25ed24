package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/catalog"
	"github.com/garboard/garboard/internal/command/scaffold"
)

func newAdd(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "add [ADDON...]",
		Short: "Copy an addon from the catalog into the fleet",
		Long: `Add copies an addon's file into addons/, where it is yours to change. It prints
CUE to paste, which turns the addon on and gives it the vars and project rights
that it needs. It overwrites nothing and contacts nothing. Alone, it lists the
catalog.`,
		Example: `  garboard add
  garboard add cert-manager aws-load-balancer-controller`,
		ValidArgsFunction: cobra.FixedCompletions(catalog.Names(), cobra.ShellCompDirectiveNoFileComp),
		RunE: func(command *cobra.Command, names []string) error {
			if len(names) == 0 {
				_, err := fmt.Fprint(a.stdout, scaffold.List())
				return err
			}
			added, err := scaffold.Add(command.Context(), a.dir, names)
			if err != nil {
				return err
			}
			fmt.Fprintln(a.stderr, "wrote", strings.Join(added.Files, ", "))
			if len(added.Missing) > 0 {
				missing := strings.Join(added.Missing, " ")
				fmt.Fprintln(a.stderr, "the fleet will not compile until you also run: garboard add", missing)
			}
			_, err = fmt.Fprint(a.stdout, added.Advice)
			return err
		},
	}
}
