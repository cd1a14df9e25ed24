package main

import (
	"runtime/debug"

	"github.com/spf13/cobra"
)

func newVersion(*app) *cobra.Command { return &cobra.Command{Use: "version", Hidden: true} }

// version returns the module's version, as the Go toolchain stamped it.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
