package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// The linker sets these in `make dist`.
var release, repository string

type versions struct {
	Garboard  string `json:"garboard"`
	Helm      string `json:"helm"`
	Kustomize string `json:"kustomize"`
	CUE       string `json:"cue"`
	Go        string `json:"go"`
}

func (v versions) String() string {
	const format = "garboard   %s\nHelm       %s\nkustomize  %s (api)\nCUE        %s\nGo         %s\n"
	return fmt.Sprintf(format, v.Garboard, v.Helm, v.Kustomize, v.CUE, v.Go)
}

func linkedVersions() versions {
	modules := map[string]string{}
	own := "devel"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			modules[module.Path] = module.Version
		}
		if info.Main.Version != "(devel)" {
			own = cmp.Or(info.Main.Version, own)
		}
	}
	return versions{
		Garboard:  cmp.Or(release, own),
		Helm:      modules["helm.sh/helm/v3"],
		Kustomize: modules["sigs.k8s.io/kustomize/api"],
		CUE:       modules["cuelang.org/go"],
		Go:        runtime.Version(),
	}
}

func version() string { return linkedVersions().Garboard }

func newVersion(a *app) *cobra.Command {
	var format string
	command := &cobra.Command{
		Use:     "version",
		Short:   "Print garboard's version, and those of the Helm, kustomize and CUE in it",
		Example: "  garboard version --format json",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.print(format, linkedVersions()) },
	}
	choiceFlag(command, &format, "format", "how to write the result", "text", "json")
	return command
}
