package main

import "github.com/spf13/cobra"

func newBootstrap(*app) *cobra.Command { return &cobra.Command{Use: "bootstrap", Hidden: true} }
