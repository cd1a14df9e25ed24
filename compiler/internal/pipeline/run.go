// Package pipeline is the run itself. For each cluster of a fleet it evaluates,
// renders, generates and checks, then hands the cluster's folders on and lets
// go of its objects. Of each hub it keeps only what the hub's own folder needs.
package pipeline

import (
	"slices"
	"sync"

	"github.com/garboard/garboard/compiler/internal/cache"
	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/outdir"
	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/internal/rules"
	"github.com/garboard/garboard/compiler/internal/source"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/memo"
	"github.com/garboard/garboard/internal/tree"
)

// Options are the settings of a run. compiler.Options explains those that it has too.
type Options struct {
	Edited     map[string][]byte
	Revision   model.Revision
	CacheDir   string
	NoResults  bool
	Mirror     string
	Offline    bool
	Update     bool
	FrozenLock bool
	GitToken   string
	Progress   func(status string)
	Selection  model.Selection
	Published  func(root string, fleet model.Fleet) []model.PublishedCluster
	// Skip holds the rules that are not reported.
	Skip []string
	// NoRules ends a run on hand-written files once they are rendered.
	NoRules bool

	// MayRecall lets the last run stand in for this one, if no input has changed.
	MayRecall bool
	// KeepFiles keeps the tree, and KeepApplications the objects as well.
	KeepFiles        bool
	KeepApplications bool
	// Output, if set, is compared with each folder as that is made.
	Output *Output

	// signatures are those of the output, if they are being taken already.
	signatures *outdir.Signatures
}

// Outcome is what a run has found and made, as far as its options keep that.
type Outcome struct {
	Fleet        model.Fleet
	Clusters     []model.Cluster
	Projects     []model.Project
	Applications []*model.Application
	Totals       model.Totals
	Deployers    []*model.Deployer
	// Coverage is nil for a fleet.
	Coverage   *model.Coverage
	RootCharts []model.RootChart
	// Unmatched says which part of the selection matches nothing, if one does.
	Unmatched error
}

// Run is one run on a fleet, or on hand-written files.
type Run struct {
	Outcome
	Collector *diag.Collector

	options   Options
	space     *workspace.Space
	sources   *source.Resolver
	selection *selection
	lock      lockState
	// charts is filled in when Applications are kept.
	charts    map[addonKey]*helm.Chart
	addresses map[string]model.Destination
	// mixtures knows the clusters if their files are made for a branch.
	mixtures mixtures

	// hasTree is set when every folder was made. Only the lock may then be at fault.
	hasTree bool
	// failedHolds are those whose files the tree lacks.
	failedHolds []model.Hold
	// target is the output that folders are compared with as they are made, or nil.
	target *target
	mutex  sync.Mutex
	// folders lacks the files, unless those are kept.
	folders []tree.Folder
	// keptFiles holds one copy of the files of each distinct folder.
	keptFiles map[model.Digest][]model.File
}

type addonKey struct{ cluster, addon string }

func newRun(space *workspace.Space, options Options) *Run {
	space.Substitute(options.Edited)
	space.Rewind(options.Revision)
	collector := diag.NewCollector(space, rules.Descriptions())
	collector.Skip(options.Skip)
	return &Run{Collector: collector, options: options, space: space, keptFiles: map[model.Digest][]model.File{}}
}

// Root returns the absolute folder to which positions are relative.
func (r *Run) Root() string { return r.space.Root() }

// Inputs names every file that was read or looked for and, with a final slash, every folder that was searched.
func (r *Run) Inputs() []string {
	var inputs []string
	for _, read := range r.space.Reads() {
		switch read.Question {
		case workspace.Content:
			if !fleet.IsSchemaCopy(r.space, read.Name) {
				inputs = append(inputs, read.Name)
			}
		case workspace.Listing:
			inputs = append(inputs, read.Name+"/")
		}
	}
	return inputs
}

// Succeeded reports whether the run has made a whole tree, with no error.
func (r *Run) Succeeded() bool { return r.hasTree && !r.Collector.Failed() }

// Files returns the tree, or nil if it was not kept or there is an error.
func (r *Run) Files() []model.File {
	if !r.options.KeepFiles || !r.Succeeded() {
		return nil
	}
	return tree.Flatten(r.folders)
}

// handOn passes a finished folder to whatever wants it. It is safe for concurrent use.
func (r *Run) handOn(folder tree.Folder) {
	r.addToTarget(folder)
	r.addToTree(folder)
}

func (r *Run) addToTree(folder tree.Folder) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.options.KeepFiles && r.keptFiles[folder.Digest] == nil {
		r.keptFiles[folder.Digest] = r.toKeep(folder.Files)
	}
	folder.Files = r.keptFiles[folder.Digest]
	r.folders = append(r.folders, folder)
}

// toKeep returns files without their objects, which are far larger, unless those are kept anyway.
func (r *Run) toKeep(files []model.File) []model.File {
	if r.options.KeepApplications {
		return files
	}
	files = slices.Clone(files)
	for i := range files {
		files[i].Object = nil
	}
	return files
}

// mayRecallClusters reports whether the caller wants only the tree and the findings, of the files as they are on disk.
func (o Options) mayRecallClusters() bool {
	isForBranch := o.Selection.WithHubs && len(o.Edited)+len(o.Revision) == 0
	return (o.MayRecall || isForBranch) && !o.KeepApplications && !o.Update
}

func (o Options) progress(status string) {
	if o.Progress != nil {
		o.Progress(status)
	}
}

// openResults opens the results that are kept for one purpose and folder, or returns nil.
func (o Options) openResults(purpose, folder string, clock *memo.Clock) *cache.Store {
	if o.NoResults {
		return nil
	}
	return cache.Open(o.CacheDir, purpose+"\x00"+folder, clock)
}

// newResolver returns the resolver for a space and its lock. repo is the URL whose host may have the token.
func (o Options) newResolver(space *workspace.Space, lock []byte, repo string) (*source.Resolver, error) {
	return source.New(source.Options{
		Lock:        lock,
		Update:      o.Update,
		Offline:     o.Offline,
		CacheDir:    o.CacheDir,
		Mirror:      o.Mirror,
		GitToken:    o.GitToken,
		GitTokenURL: repo,
		GitDir:      space.Root(),
		Progress: func(activity string) func() {
			o.progress(activity)
			return func() {}
		},
	})
}
