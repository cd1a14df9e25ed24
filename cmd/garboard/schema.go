package main

import "github.com/spf13/cobra"

func newSchema(*app) *cobra.Command { return &cobra.Command{Use: "schema", Hidden: true} }
