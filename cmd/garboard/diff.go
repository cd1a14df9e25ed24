package main

import "github.com/spf13/cobra"

func newDiff(*app) *cobra.Command { return &cobra.Command{Use: "diff", Hidden: true} }
