package deployment

import (
	"iter"

	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
)

// Find returns the object that an Application applies under a name, here or among the neighbours.
func (x *Index) Find(kind kube.GroupKind, namespace, name string) (Item, bool) {
	for each := x; each != nil; each = each.Neighbours {
		if i, found := each.owned[objectKey{kind.Group, kind.Kind, namespace, name}]; found {
			return each.Items[i], true
		}
		if i, found := each.owned[objectKey{kind.Group, kind.Kind, "", name}]; found {
			return each.Items[i], each.Items[i].LiveNamespace() == namespace
		}
	}
	return Item{}, false
}

// Deployed yields the objects that Applications put on the cluster, those of the neighbours first.
func (x *Index) Deployed() iter.Seq[Item] {
	return func(yield func(Item) bool) {
		for _, each := range []*Index{x.Neighbours, x} {
			if each == nil {
				continue
			}
			for _, item := range each.Items {
				if item.IsDeployed() && !yield(item) {
					return
				}
			}
		}
	}
}

// LiveNamespace returns the namespace that the object lands in. Argo CD puts one that
// names none in the destination's, unless its kind turns out to be cluster-scoped.
func (i Item) LiveNamespace() string {
	if i.Namespace != "" || i.Application == nil {
		return i.Namespace
	}
	if _, isKnown := i.Cluster.Kinds.Scope(i.Object); isKnown {
		return ""
	}
	return i.Application.Destination.Namespace
}

// IsDeployed reports whether an Application's source has the object, and Argo CD ever applies it.
func (i Item) IsDeployed() bool {
	return i.Application != nil && !i.IsManifest() && argo.PhasesOf(i.Object).Applied()
}

// IsTracked reports whether Argo CD keeps the object in sync, which it does not do for a hook.
func (i Item) IsTracked() bool {
	return i.Application != nil && !i.IsManifest() && !argo.IsHook(i.Object)
}
