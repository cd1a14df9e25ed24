package main

import "github.com/spf13/cobra"

func newLs(*app) *cobra.Command { return &cobra.Command{Use: "ls", Hidden: true} }
