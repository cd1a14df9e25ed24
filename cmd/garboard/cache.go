package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/compiler"
)

func newCache(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "cache",
		Short: "Print the cache's folder, or prune or clear it",
		Example: `  garboard cache
  garboard cache prune
  garboard cache clear`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprintln(a.stdout, a.options().CacheDir)
			return err
		},
	}
	command.AddCommand(&cobra.Command{
		Use:     "clear",
		Short:   "Remove the downloads and results that garboard keeps",
		Example: "  garboard cache clear",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return compiler.ClearCache(a.options().CacheDir) },
	})
	command.AddCommand(newPrune(a))
	return command
}

func newPrune(a *app) *cobra.Command {
	var days uint16
	command := &cobra.Command{
		Use:   "prune",
		Short: "Remove the downloads and results that have not been used lately",
		Example: `  garboard cache prune
  garboard cache prune --days 7`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			freed, err := compiler.PruneCache(a.options().CacheDir, time.Now().AddDate(0, 0, -int(days)))
			fmt.Fprintf(a.stderr, "freed %.1f MiB\n", float64(freed)/(1<<20))
			return err
		},
	}
	command.Flags().Uint16Var(&days, "days", 30, "keep what was used in the last `N` days")
	return command
}
