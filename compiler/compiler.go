// Package compiler is garboard's Go API. Compile turns a fleet into the tree
// that Argo CD deploys, Lint checks hand-written Argo CD files, and Rules
// describes what both look for.
//
// Neither contacts a cluster, starts helm or kustomize, or writes anywhere but
// the cache. Faults in the input are diagnostics in the Result, not errors.
//
// Neither changes os.Stderr or the global logger. Helm and kustomize write their
// own warnings to that logger, and Helm's can quote a value. kustomize also warns
// on os.Stderr of a kustomization that uses vars.
package compiler

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/garboard/garboard/compiler/internal/cache"
	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/rules"
	"github.com/garboard/garboard/compiler/internal/source"
	"github.com/garboard/garboard/compiler/model"
)

// Options are the settings of a run. The environment is not consulted for them.
type Options struct {
	// Dir is where to start; empty for the current folder. A fleet's root is the
	// nearest folder, from there upward, that holds fleet.cue.
	Dir string
	// CacheDir keeps downloads and results between runs; empty for none.
	CacheDir string
	// NoResults neither uses nor keeps the results of earlier runs. Downloads are still kept.
	NoResults bool
	// Mirror is a folder that replaces the network.
	Mirror string
	// Offline forbids the network.
	Offline bool
	// Update resolves every remote input afresh, whatever the lock says.
	Update bool
	// FrozenLock makes a lock that is out of date an error.
	FrozenLock bool
	// FilesOnly says that the caller needs only Diagnostics, Files, Inputs, Fleet.Out,
	// Write and Check. A fleet that has not changed is then not even evaluated.
	FilesOnly bool
	// GitToken is sent over HTTPS to the host of fleet.repo, and to no other.
	GitToken string
	// Progress is told what the run is doing, from many goroutines. It may be nil.
	Progress func(status string)
}

// ErrNoFleet is returned when neither the folder nor one above it holds fleet.cue.
var ErrNoFleet = errors.New("there is no fleet.cue in this folder or above it")

// Rules describes every rule.
func Rules() []model.Rule { return rules.Descriptions() }

// Schema returns the CUE schemas of a fleet.
func Schema() string { return fleet.Schema() }

// ClusterJSONSchema returns a JSON Schema for clusters that are written in YAML.
func ClusterJSONSchema() string { return fleet.ClusterJSONSchema() }

// Format formats a fleet's CUE file as `cue fmt` does.
func Format(source []byte) ([]byte, error) { return fleet.Format(source) }

// ClearCache removes what garboard keeps in a cache folder, and nothing else.
func ClearCache(dir string) error {
	if dir == "" {
		return nil
	}
	return errors.Join(os.RemoveAll(filepath.Join(dir, cache.Folder)), os.RemoveAll(filepath.Join(dir, source.CacheFolder)))
}

// results opens the results that are kept under a name.
func (o Options) results(name string) *cache.Store {
	if o.NoResults {
		return nil
	}
	return cache.Open(o.CacheDir, name, nil)
}

func (o Options) progress(status string) {
	if o.Progress != nil {
		o.Progress(status)
	}
}

// resolver returns the resolver for a lock. repo is the URL whose host may have the token.
func (o Options) resolver(lock []byte, repo string) (*source.Resolver, error) {
	return source.New(source.Options{
		Lock: lock, Update: o.Update, Offline: o.Offline, CacheDir: o.CacheDir, Mirror: o.Mirror,
		GitToken: o.GitToken, GitTokenURL: repo,
		Progress: func(activity string) func() {
			o.progress(activity)
			return func() {}
		},
	})
}
