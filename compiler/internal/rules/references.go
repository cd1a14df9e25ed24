package rules

import (
	"cmp"
	"slices"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/reference"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
)

// indexReferences resolves what the objects of a cluster, and of its neighbours, need of each other.
func (c *Checker) indexReferences(index *deployment.Index) *reference.Index {
	items, applications := index.Items, index.Applications
	// Mostly there is only a cluster's parent Application here, which is not worth indexing the whole hub for.
	needsOthers := func(item deployment.Item) bool {
		return !item.Generated || c.references.Facts(item.Object).References != nil
	}
	if index.Neighbours != nil && slices.ContainsFunc(items, needsOthers) {
		items = slices.Concat(index.Neighbours.Items, items)
		applications = slices.Concat(index.Neighbours.Applications, applications)
	}
	references := c.references.NewIndex(items)
	for _, application := range applications {
		if argo.CreatesNamespace(application.Object) {
			references.AddNamespace(application.Destination.Namespace, application)
		}
		if application.Failure != "" {
			references.AddUnseen(application.Destination.Namespace)
			for _, resource := range application.Resources {
				references.AddUnseen(cmp.Or(resource.Namespace, application.Destination.Namespace))
			}
		}
	}
	return references
}

// owns reports whether an entry is deployed by one of the Applications that the pass checks.
func (p clusterPass) owns(entry *reference.Entry) bool {
	// An addon that a layer sends to an unknown cluster has a Cluster of its own.
	if entry.Application == nil || entry.Cluster != p.Cluster {
		return false
	}
	return p.Neighbours == nil || slices.Contains(p.Applications, entry.Application)
}

// isInArgoNamespace reports whether an entry is beside its own Application, in a namespace that must exist.
func isInArgoNamespace(entry *reference.Entry) bool {
	return entry.Cluster.IsHub && entry.Namespace == entry.Application.Namespace
}

// noteOn is noteAt for an entry, which may be nil.
func noteOn(entry *reference.Entry, message string, path ...string) []model.Note {
	if entry == nil {
		return nil
	}
	return noteAt(entry.Item, message, path...)
}
