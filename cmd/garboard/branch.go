package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/command/publish"
	"github.com/garboard/garboard/internal/git/gitauth"
	"github.com/garboard/garboard/internal/git/remote"
)

// branchAccess holds the flags of the commands that read the hydrated branch.
type branchAccess struct {
	*app
	remote, sshKey string
	allowDelete    []string
	unusedKey      sync.Once
}

// remoteFlags adds the flags that say where the branch is.
func (a *app) remoteFlags(command *cobra.Command) *branchAccess {
	b := &branchAccess{app: a}
	command.Flags().StringVar(&b.remote, "remote", "",
		"use the branch at `URL`, a path or a remote's name, instead of at fleet.repo")
	command.Flags().StringVar(&b.sshKey, "ssh-key", "",
		"authenticate with the private key in `FILE`, for an SSH remote")
	return b
}

func (a *app) branchFlags(command *cobra.Command) *branchAccess {
	b := a.remoteFlags(command)
	command.Flags().StringArrayVar(&b.allowDelete, "allow-delete", nil,
		"permit the deletions that match `GLOB`, as fleet.allowDelete does; may be repeated")
	return b
}

func (b *branchAccess) check(*cobra.Command, []string) error {
	for _, pattern := range b.allowDelete {
		if err := diff.CheckPattern(pattern); err != nil {
			return errors.New("--allow-delete " + err.Error())
		}
	}
	return nil
}

func (b *branchAccess) source(root string, fleet model.Fleet) publish.Source {
	source := publish.Source{
		Compiled:    diff.Compiled{Fleet: fleet, AllowDelete: b.allowDelete},
		Root:        root,
		Remote:      b.remote,
		Credentials: gitauth.Options{Token: os.Getenv(remote.TokenVariable), SSHKey: b.path(b.sshKey)},
		OnUnusedKey: b.warnOfUnusedKey,
	}
	// A remote's name may also be a folder's, so only a folder that is a repository counts.
	for _, sign := range []string{"HEAD", ".git"} {
		if _, err := os.Stat(filepath.Join(b.path(b.remote), sign)); b.remote != "" && err == nil {
			source.Remote = b.path(b.remote)
		}
	}
	return source
}

func (b *branchAccess) warnOfUnusedKey(url string) {
	b.unusedKey.Do(func() {
		fmt.Fprintf(b.stderr, "warning: --ssh-key is not used, as %s is not an SSH URL; pass one as --remote\n", url)
	})
}

// compileToPublish compiles what is selected, and fills in the options' source. A fleet with errors gives no error.
func (b *branchAccess) compileToPublish(
	ctx context.Context, selected *selectionOptions, options *publish.Options,
) (*compiler.Result, error) {
	compiling := b.options()
	compiling.FrozenLock = true
	result, err := b.compileSelected(ctx, compiling, selected, &options.Source,
		func() ([]model.PublishedCluster, error) { return publish.Clusters(ctx, *options) })
	if err == nil {
		options.Inputs = result.Inputs
		options.Named = selected.clusters
		options.Compile = b.compileEarlier
		options.WholeFleet = b.wholeFleet(ctx)
	}
	return result, err
}

// compileToPreview is compileToPublish for a command that only reads the branch.
func (b *branchAccess) compileToPreview(
	ctx context.Context, selected *selectionOptions, options *publish.PreviewOptions,
) (*compiler.Result, error) {
	options.Dir = b.dir
	options.Offline = b.offline
	return b.compileSelected(ctx, b.options(), selected, &options.Source,
		func() ([]model.PublishedCluster, error) { return publish.PreviewClusters(ctx, *options) })
}

// compileSelected resolves a selection against the published clusters, which are read once source has the settings.
func (b *branchAccess) compileSelected(
	ctx context.Context, options compiler.Options, selected *selectionOptions,
	source *publish.Source, readPublished func() ([]model.PublishedCluster, error),
) (*compiler.Result, error) {
	var branchErr error
	options.Keep = compiler.KeepFiles
	options.Select = selected.selection()
	options.Select.WithHubs = true
	options.Published = func(root string, fleet model.Fleet) (clusters []model.PublishedCluster) {
		*source = b.source(root, fleet)
		clusters, branchErr = readPublished()
		return clusters
	}
	result, err := b.compile(ctx, options)
	if err != nil || result.Failed() {
		return result, err
	}

	*source = b.source(result.Root, result.Fleet)
	source.Clusters = result.Clusters
	source.Files = result.Files
	source.CheckCluster = func(cluster string, addons []*model.Application) []model.Diagnostic {
		return result.CheckCluster(ctx, cluster, addons)
	}
	if !options.Select.IsEverything() {
		source.Selects = result.Selects
		source.Rendered = result.SelectsCluster
	}
	return result, cmp.Or(branchErr, result.Unmatched)
}

// wholeFleet returns a function that compiles every cluster, once and without the network. That gives nil if it fails.
func (a *app) wholeFleet(ctx context.Context) func() []model.File {
	return sync.OnceValue(func() []model.File {
		options := a.options()
		options.Offline = true
		options.FilesOnly = true
		options.Keep = compiler.KeepFiles
		result, err := a.compile(ctx, options)
		if err != nil {
			return nil
		}
		return result.Files
	})
}
