package main

import "github.com/spf13/cobra"

func newExplain(*app) *cobra.Command { return &cobra.Command{Use: "explain", Hidden: true} }
