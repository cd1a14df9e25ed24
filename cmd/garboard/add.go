package main

import "github.com/spf13/cobra"

func newAdd(*app) *cobra.Command { return &cobra.Command{Use: "add", Hidden: true} }
