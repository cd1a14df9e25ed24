package main

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/terminal"
)

// app is what the commands share: their streams and their common flags.
type app struct {
	stdout, stderr   io.Writer
	dir              string
	offline, noCache bool
}

// path resolves a path from the command line, which -C applies to.
func (a *app) path(name string) string {
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(a.dir, name)
}

// options returns the compiler's options from the common flags and the environment.
func (a *app) options() compiler.Options {
	cache := os.Getenv("GARBOARD_CACHE")
	if user, err := os.UserCacheDir(); cache == "" && err == nil {
		cache = filepath.Join(user, "garboard")
	}
	return compiler.Options{
		Dir:       a.dir,
		Offline:   a.offline,
		CacheDir:  cache,
		NoResults: a.noCache,
		Mirror:    os.Getenv("GARBOARD_MIRROR"),
		GitToken:  os.Getenv("GARBOARD_GIT_TOKEN"),
	}
}

// compile compiles the fleet, showing progress if that takes long.
func (a *app) compile(ctx context.Context, options compiler.Options) (*compiler.Result, error) {
	defer a.showProgress(&options).Close()
	return compiler.Compile(ctx, options)
}

// showProgress sends a run's progress to a status line, which the caller closes.
func (a *app) showProgress(options *compiler.Options) *terminal.Status {
	status := terminal.NewStatus(a.stderr)
	options.Progress = status.Set
	return status
}
