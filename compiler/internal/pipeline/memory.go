package pipeline

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/memo"
)

// A run leaves out each cluster that would come out as in the last one, except for a hub that has spokes, which need
// its objects. A cluster depends on:
//
//   - the fleet's shared CUE, the lock, and every file that the renderer has read, which lastClusters vouches for;
//   - its own CUE, vars, values and patches, and what it sees of its hub, which its clusterRecord vouches for.

// lastClusters is the clusters of the newest run of a fleet that had no error.
type lastClusters struct {
	Shared []byte
	Lock   []byte
	// Reads are the renderer's. It shares its work, so they cannot be told apart by cluster. But for as long as
	// each of Sources is in use, so is each of Reads, and each entry of the lock.
	Reads   []workspace.Read
	Sources []string
	// Records holds the key of each cluster's record.
	Records map[string][]byte
}

// clusterMemory recalls the clusters of the last run, and remembers those of this one.
type clusterMemory struct {
	prints *fleet.Fingerprints
	// lock is the text that the run has found.
	lock []byte
	// last is the zero value if nothing can be recalled.
	last lastClusters
	// probe is a workspace of its own, so that a miss does not record the last run's reads as inputs.
	probe   *workspace.Space
	commons memo.Map[model.Digest, *commonRecord]

	// hasLostFiles is set when the cache lacks a folder of a cluster that was recalled.
	hasLostFiles atomic.Bool

	mutex   sync.Mutex
	sources map[string]bool
	records map[string][]byte
}

func lastClustersKey(space *workspace.Space) model.Digest { return memo.Key("clusters", space.Base()) }

// openMemory returns the memory for a run that reports everything.
func (c *compilation) openMemory(ctx context.Context) *clusterMemory {
	memory := &clusterMemory{prints: c.spec.Fingerprints(), sources: map[string]bool{}, records: map[string][]byte{}}
	memory.lock = c.lock.text
	memory.commons.Clock = c.clock
	var last lastClusters
	if !c.mayRecallClusters {
		return memory
	}
	if _, ok := c.store.Get(lastClustersKey(c.space), &last); !ok {
		return memory
	}
	if !slices.Equal(last.Shared, memory.prints.Shared[:]) || !slices.Equal(last.Lock, c.lock.text) {
		return memory
	}
	space, err := workspace.Open(c.Root())
	if err == nil && space.Unchanged(last.Reads) && hasRemoteInputs(ctx, space, c.options) {
		memory.last = last
		memory.probe = space
	}
	return memory
}

// noteSources records what a cluster is rendered from.
func (m *clusterMemory) noteSources(sources []string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, source := range sources {
		m.sources[source] = true
	}
}

func (m *clusterMemory) noteRecord(cluster string, key []byte) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.records[cluster] = key
}

// settleMemory ends the work on the clusters. It returns false if the run must be done again without recalling any.
func (c *compilation) settleMemory() bool {
	m := c.memory
	if m == nil {
		return true
	}
	for cluster := range m.records {
		if !m.prints.IsQuiet(cluster) {
			delete(m.records, cluster)
		}
	}
	if c.recalled.Load() == 0 {
		return true
	}
	isDropped := func(source string) bool { return !m.sources[source] }
	if m.hasLostFiles.Load() || slices.ContainsFunc(m.last.Sources, isDropped) {
		return false
	}
	c.renderer.Space.Adopt(m.last.Reads)
	c.lock.isAllUsed = true
	c.store.KeepUnused()
	return true
}

// rememberClusters records them as they would come out once the lock is written.
func (c *compilation) rememberClusters() {
	m := c.memory
	if m == nil || !c.store.Complete() || c.space.WasEdited() {
		return
	}
	last := lastClusters{
		Shared:  m.prints.Shared[:],
		Lock:    m.lock,
		Reads:   c.renderer.Space.Reads(),
		Sources: slices.Sorted(maps.Keys(m.sources)),
		Records: m.records,
	}
	if c.lock.changed {
		last.Lock = c.lock.text
	}
	c.store.Put(lastClustersKey(c.space), last)
}
