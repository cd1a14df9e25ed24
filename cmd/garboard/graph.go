package main

import "github.com/spf13/cobra"

func newGraph(*app) *cobra.Command { return &cobra.Command{Use: "graph", Hidden: true} }
