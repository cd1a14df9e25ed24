package main

import "github.com/spf13/cobra"

func newTeardown(*app) *cobra.Command { return &cobra.Command{Use: "teardown", Hidden: true} }
