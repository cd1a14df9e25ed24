package rules

import (
	"cmp"
	"slices"
	"sync"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/reference"
	"github.com/garboard/garboard/internal/argo"
)

// Trace is what checking a cluster leaves for Finish, so that a later run can leave the same without checking it.
// Whatever a rule keeps in the Checker from one cluster to another must be in it, or must spoil it.
type Trace struct {
	// Offer is what the cluster has, which is mostly the same as on others.
	Offer   Offer         `json:",omitzero"`
	Missing []missingName `json:",omitempty"`
}

// Offer is the names and kinds that a cluster's addons create.
type Offer struct {
	Names []offered[reference.ID]
	Kinds []offered[argo.GroupKind]
}

type offered[T any] struct {
	What  T
	Addon string
}

// openTrace is a Trace that is being kept. A nil one keeps nothing.
type openTrace struct {
	mutex sync.Mutex
	Trace
	// isSpoilt is set when the checker has kept something that a Trace cannot hold.
	isSpoilt bool
}

func (t *openTrace) write(entry func()) {
	if t != nil {
		t.mutex.Lock()
		defer t.mutex.Unlock()
		entry()
	}
}

func (t *openTrace) spoil() { t.write(func() { t.isSpoilt = true }) }

// WithTrace returns a checker for the same run that reports to another collector, and keeps a trace.
func (c *Checker) WithTrace(collector *diag.Collector) *Checker {
	return &Checker{checkerState: c.checkerState, collector: collector, trace: &openTrace{}}
}

// Trace returns that of a checker from WithTrace, once its work is done, and whether it is complete.
func (c *Checker) Trace() (Trace, bool) {
	offer := c.trace.Offer
	slices.SortFunc(offer.Names, func(a, b offered[reference.ID]) int {
		return cmp.Or(cmp.Compare(a.What.Name, b.What.Name), cmp.Compare(a.What.Kind, b.What.Kind),
			cmp.Compare(a.What.Namespace, b.What.Namespace), cmp.Compare(a.What.Group, b.What.Group))
	})
	slices.SortFunc(offer.Kinds, func(a, b offered[argo.GroupKind]) int {
		return cmp.Or(cmp.Compare(a.What.Kind, b.What.Kind), cmp.Compare(a.What.Group, b.What.Group))
	})
	return c.trace.Trace, !c.trace.isSpoilt
}

// Replay leaves what a trace records.
func (c *Checker) Replay(trace Trace) {
	c.absences.addPresent(trace.Offer.Names)
	c.providers.add(trace.Offer.Kinds)
	for _, each := range trace.Missing {
		c.absences.add(each)
	}
}

func (c *Checker) noteNames(references *reference.Index) {
	var names []offered[reference.ID]
	for provider := range references.Named() {
		names = append(names, offered[reference.ID]{provider.ID, provider.Entry.Application.Addon})
	}
	c.absences.addPresent(names)
	c.trace.write(func() { c.trace.Offer.Names = append(c.trace.Offer.Names, names...) })
}

func (c *Checker) noteKinds(cluster *deployment.Cluster) {
	var kinds []offered[argo.GroupKind]
	for kind, custom := range cluster.Kinds.All() {
		if custom.Addon != "" {
			kinds = append(kinds, offered[argo.GroupKind]{kind, custom.Addon})
		}
	}
	c.providers.add(kinds)
	c.trace.write(func() { c.trace.Offer.Kinds = append(c.trace.Offer.Kinds, kinds...) })
}
