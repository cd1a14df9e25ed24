package diag

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/garboard/garboard/internal/ruleid"
)

// Journal is what a part of a run has done to the collector, so that a later run can do the same without the work.
type Journal struct {
	// Findings are those that no entry has accepted.
	Findings []Finding `json:",omitempty"`
	// Accepting are the entries that have accepted one.
	Accepting []IgnoreID `json:",omitempty"`
	// Files are those whose lines were consulted.
	Files []string `json:"-"`
}

// IgnoreID is the same for the entries that accept the same findings.
type IgnoreID struct {
	Rule                   ruleid.ID
	Addon, Object, Cluster string `json:",omitempty"`
}

func (i Ignore) id() IgnoreID { return IgnoreID{i.Rule, i.Addon, i.Object, i.Cluster} }

// openJournal is a Journal that is being kept. A nil one keeps nothing.
type openJournal struct {
	mutex     sync.Mutex
	findings  []Finding
	accepting map[IgnoreID]bool
	files     map[string]bool
}

func (j *openJournal) write(entry func()) {
	if j != nil {
		j.mutex.Lock()
		defer j.mutex.Unlock()
		entry()
	}
}

// WithJournal returns a collector that adds to the same findings, and keeps a journal.
func (c *Collector) WithJournal() *Collector {
	return &Collector{c.collection, &openJournal{accepting: map[IgnoreID]bool{}, files: map[string]bool{}}}
}

// Journal returns that of a collector from WithJournal, once its work is done.
func (c *Collector) Journal() Journal {
	byFields := func(a, b IgnoreID) int {
		return cmp.Or(cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Addon, b.Addon),
			cmp.Compare(a.Object, b.Object), cmp.Compare(a.Cluster, b.Cluster))
	}
	return Journal{
		Findings:  c.journal.findings,
		Accepting: slices.SortedFunc(maps.Keys(c.journal.accepting), byFields),
		Files:     slices.Sorted(maps.Keys(c.journal.files)),
	}
}

// Replay does again what a journal records. The entries that it names must have been added.
func (c *Collector) Replay(journal Journal) {
	for _, id := range journal.Accepting {
		c.ignores.markUsed(id)
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, finding := range journal.Findings {
		c.add(finding)
	}
}

func (l *ignoreList) markUsed(id IgnoreID) {
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	for _, entry := range l.entries[id.Rule] {
		if entry.id() == id {
			entry.isUsed.Store(true)
		}
	}
}
