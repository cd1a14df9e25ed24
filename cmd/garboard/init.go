package main

import (
	"cmp"
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/catalog"
	"github.com/garboard/garboard/internal/command/scaffold"
)

func newInit(a *app) *cobra.Command {
	var start scaffold.Start
	var garboardRepo, garboardRef string
	var noFleet bool
	command := &cobra.Command{
		Use:   "init",
		Short: "Start a fleet in this folder",
		Long: `Init writes a hub and two spokes, with a pre-commit hook and CI files. The lab
preset is for kind, and compiles offline. The eks preset turns on most of the
catalog. If any of the files exists, it writes nothing.

The CI files suit the repository's host. They and the hook run the commit of
garboard that this program was built from.

With --no-fleet it writes only a hook and CI files, which lint and diff the
hand-written Argo CD files that the repository has.`,
		Example: `  garboard init
  garboard init --preset eks --repo https://github.com/acme/fleet.git
  garboard init --garboard-repo https://github.com/acme/garboard.git
  garboard init --no-fleet`,
		Args: cobra.NoArgs,
	}
	choiceFlag(command, &start.Preset, "preset", "the fleet to start from", catalog.Presets()...)
	choiceFlag(command, &start.CI, "ci", "the CI files to write; none leaves out the hook too", scaffold.CIChoices()...)
	command.Flags().StringVar(&start.Repo, "repo", "",
		"the fleet's git `URL` (default: the git remote's, or else a placeholder)")
	command.Flags().StringVar(&garboardRepo, "garboard-repo", "",
		"the git `URL` from which the hook and CI get garboard, or OWNER/NAME on GitHub")
	command.Flags().StringVar(&garboardRef, "garboard-ref", "",
		"the full `COMMIT` or release tag of garboard that they run (default: this program's commit)")
	command.Flags().BoolVar(&noFleet, "no-fleet", false, "write only the hook and CI files, for hand-written files")
	command.MarkFlagsMutuallyExclusive("no-fleet", "preset")
	command.RunE = func(*cobra.Command, []string) error {
		start.Dir = a.dir
		start.Garboard = ownPin(garboardRepo, garboardRef)
		write := scaffold.Init
		if noFleet {
			write = scaffold.InitHandWritten
		}
		text, err := write(start)
		if err != nil {
			return err
		}
		_, err = fmt.Fprint(a.stdout, text)
		return err
	}
	return command
}

// ownPin describes this program, less what the flags replace.
func ownPin(repo, ref string) scaffold.Pin {
	pin := scaffold.Pin{Ref: ref}
	if info, ok := debug.ReadBuildInfo(); ok && ref == "" {
		pin = scaffold.PinOf(info)
	}
	pin.Repo = cmp.Or(repo, repository)
	return pin
}
