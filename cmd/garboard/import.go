package main

import "github.com/spf13/cobra"

func newImport(*app) *cobra.Command { return &cobra.Command{Use: "import", Hidden: true} }
