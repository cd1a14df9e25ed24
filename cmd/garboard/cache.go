package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/compiler"
)

func newCache(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "cache",
		Short: "Print the cache's folder, or clear it",
		Example: `  garboard cache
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
	return command
}
