package main

import "github.com/spf13/cobra"

func newScope(*app) *cobra.Command { return &cobra.Command{Use: "scope", Hidden: true} }
