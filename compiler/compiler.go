// Package compiler is garboard's Go API. Compile turns a fleet into the tree
// that Argo CD deploys, Lint checks hand-written Argo CD files, and Rules
// describes what both look for.
//
// Neither contacts a cluster, starts helm or kustomize, or writes anywhere but
// the cache. Faults in the input are diagnostics in the Result, not errors.
//
// Both return when their context ends, and set no limit of time or memory themselves.
// A CUE evaluation or a template function that is under way then runs on in its goroutine.
//
// Neither changes os.Stderr or the global logger. Helm and kustomize write their
// own warnings to that logger, and Helm's can quote a value. kustomize also warns
// on os.Stderr of a kustomization that uses vars.
package compiler

import (
	"errors"
	"time"

	"github.com/garboard/garboard/compiler/internal/cache"
	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/pipeline"
	"github.com/garboard/garboard/compiler/internal/rules"
	"github.com/garboard/garboard/compiler/internal/source"
	"github.com/garboard/garboard/compiler/model"
)

// ErrNoFleet is returned when neither the folder nor one above it holds fleet.cue.
var ErrNoFleet = errors.New("there is no fleet.cue in this folder or above it")

// ErrNoLabels is wrapped by Result.Unmatched when it is the labels that leave no cluster.
var ErrNoLabels = pipeline.ErrNoLabels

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
	// A file's time may lie ahead, as on a shared disk.
	_, err := PruneCache(dir, time.Now().AddDate(100, 0, 0))
	return err
}

// PruneCache removes the downloads that were last used, and the results that were
// last written, before a time. It returns their size in bytes, and removes nothing else.
func PruneCache(dir string, before time.Time) (int64, error) {
	if dir == "" {
		return 0, nil
	}
	results, resultsErr := cache.Prune(dir, before)
	downloads, downloadsErr := source.Prune(dir, before)
	return results + downloads, errors.Join(resultsErr, downloadsErr)
}
