package main

import "github.com/spf13/cobra"

func newVendor(*app) *cobra.Command { return &cobra.Command{Use: "vendor", Hidden: true} }
