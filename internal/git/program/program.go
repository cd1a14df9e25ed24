// Package program runs the user's git, with the user's settings, in a scratch
// repository. So whatever lets git reach a server applies, and the clone is left alone.
package program

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/garboard/garboard/internal/git/clone"
	"github.com/garboard/garboard/internal/substring"
)

// Git is the git on PATH, as it is set up for one folder.
type Git struct {
	// Settings are git's configuration, in order, with includes and GIT_CONFIG_* variables resolved.
	Settings Settings
	// dir is where git runs, as relative paths in its settings start there.
	dir string
}

// Find reads git's settings for a folder. It reports false if git is absent, broken or older than 2.32.
func Find(dir string) (*Git, bool) {
	g := &Git{dir: dir}
	environment := environmentWithout("GIT_CONFIG=", "GIT_TRACE")
	if top, found := clone.FindTop(dir); found {
		g.dir = top
	} else if os.Getenv("GIT_DIR") == "" {
		// Someone's files may be laid out as a bare repository, whose settings would run commands.
		environment = append(environment, "GIT_DIR="+os.DevNull)
	}
	ask := func(args ...string) (string, error) {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		command := exec.CommandContext(ctx, "git", args...)
		command.Dir = g.dir
		command.Env = environment
		output, err := command.Output()
		return string(output), err
	}

	version, err := ask("version")
	if err != nil || !hasGlobalConfigVariable(version) {
		return nil, false
	}
	listing, err := ask("config", "--list", "-z")
	g.Settings = parseSettings(listing)
	return g, err == nil
}

func hasGlobalConfigVariable(version string) bool {
	var major, minor int
	_, _ = fmt.Sscanf(version, "git version %d.%d", &major, &minor)
	return cmp.Or(cmp.Compare(major, 2), cmp.Compare(minor, 32)) >= 0
}

func environmentWithout(prefixes ...string) []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return substring.HasAnyPrefix(variable, prefixes...)
	})
}
