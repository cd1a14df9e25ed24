package compiler

import (
	"github.com/garboard/garboard/compiler/internal/pipeline"
	"github.com/garboard/garboard/compiler/model"
)

// Options are the settings of a run. The environment is not consulted for them.
type Options struct {
	// Dir is where to start; empty for the current folder. A fleet's root is the
	// nearest folder, from there upward, that holds fleet.cue.
	Dir string
	// Edited holds content that is read in place of some of the fleet's files, by their names as in Result.Inputs.
	Edited map[string][]byte
	// Revision is read in place of the work tree, where it differs. It may be nil.
	Revision model.Revision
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
	// FilesOnly says that the caller needs only Diagnostics, Files, Inputs, Totals, Fleet.Out,
	// Write and Check. A fleet that has not changed is then not even evaluated.
	FilesOnly bool
	// Keep says how much of a fleet the Result holds.
	Keep Keep
	// Select limits a run on a fleet to some clusters and addons. Errors outside
	// them do not count, and the lock keeps the entries that they do not use.
	Select model.Selection
	// Published returns the clusters of the fleet's hydrated branch, so that Select can go by their published
	// stages and pick those that the fleet no longer has. It may be nil, and is called only with a selection.
	Published func(root string, fleet model.Fleet) []model.PublishedCluster
	// GitToken is sent over HTTPS to the host of fleet.repo, and to no other.
	GitToken string
	// Progress is told what the run is doing, from many goroutines. It may be nil.
	Progress func(status string)
}

// Keep says how much of a fleet a Result holds. What it does not is released cluster by cluster.
type Keep int

const (
	// KeepAll holds every object of every cluster.
	KeepAll Keep = iota
	// KeepFiles leaves out Applications, and the Object of each of Files.
	KeepFiles
	// KeepNothing leaves out Files too, and the addons of Clusters.
	KeepNothing
)

func (o Options) forPipeline() pipeline.Options {
	return pipeline.Options{
		Edited:           o.Edited,
		Revision:         o.Revision,
		CacheDir:         o.CacheDir,
		NoResults:        o.NoResults,
		Mirror:           o.Mirror,
		Offline:          o.Offline,
		Update:           o.Update,
		FrozenLock:       o.FrozenLock,
		GitToken:         o.GitToken,
		Progress:         o.Progress,
		Selection:        o.Select,
		Published:        o.Published,
		MayRecall:        o.FilesOnly && len(o.Edited)+len(o.Revision) == 0,
		KeepFiles:        o.Keep != KeepNothing,
		KeepApplications: o.Keep == KeepAll,
	}
}
