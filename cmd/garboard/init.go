package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/catalog"
	"github.com/garboard/garboard/internal/command/scaffold"
)

func newInit(a *app) *cobra.Command {
	var start scaffold.Start
	command := &cobra.Command{
		Use:   "init",
		Short: "Start a fleet in this folder",
		Long: `Init writes a hub and two spokes, with a pre-commit hook and CI files. The lab
preset is for kind, and compiles offline. The eks preset turns on most of the
catalog. If any of the files exists, it writes nothing.`,
		Example: `  garboard init
  garboard init --preset eks --repo https://github.com/acme/fleet.git`,
		Args: cobra.NoArgs,
	}
	choiceFlag(command, &start.Preset, "preset", "the fleet to start from", catalog.Presets()...)
	choiceFlag(command, &start.CI, "ci", "the CI files to write; none leaves out the hook too", scaffold.CIChoices()...)
	command.Flags().StringVar(&start.Repo, "repo", "",
		"the fleet's git `URL` (default: the git remote's, or else a placeholder)")
	command.RunE = func(*cobra.Command, []string) error {
		start.Dir = a.dir
		start.Version = version()
		text, err := scaffold.Init(start)
		if err != nil {
			return err
		}
		_, err = fmt.Fprint(a.stdout, text)
		return err
	}
	return command
}
