package deployment

import (
	"cmp"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
)

// Contents is what a front end has found for one cluster.
type Contents struct {
	Hub          *Hub
	Cluster      *Cluster
	Applications []*Application
	// Unmanaged holds the objects that a person applies to it, and no Application in the input.
	Unmanaged []model.Resource
	// Neighbours is the index of what else the cluster has, when these
	// Applications are checked apart from the rest. It may be nil.
	Neighbours *Index
}

// Index holds one cluster's objects in the order in which they reach it. It is read-only.
type Index struct {
	// Contents has its Applications sorted by wave.
	Contents
	// Items holds the unmanaged objects and then, for each Application, its
	// manifest if no source holds that, and its objects in Argo CD's sync order.
	Items []Item

	// owned has the place in Items of the first copy of each object that an Application owns.
	owned map[objectKey]int
}

type objectKey struct{ group, kind, namespace, name string }

// NewIndex indexes what a cluster gets.
func NewIndex(contents Contents) *Index {
	x := &Index{Contents: contents}
	x.Applications = slices.Clone(contents.Applications)
	slices.SortStableFunc(x.Applications, func(a, b *Application) int { return cmp.Compare(a.Wave, b.Wave) })

	size := len(contents.Unmanaged)
	for _, application := range x.Applications {
		size += 1 + len(application.Resources)
	}
	x.Items = make([]Item, 0, size)
	for _, resource := range contents.Unmanaged {
		x.Items = append(x.Items, Item{Resource: resource, Cluster: contents.Cluster, Handwritten: true})
	}
	for _, application := range x.Applications {
		x.add(application)
	}

	x.owned = make(map[objectKey]int, size)
	for i, item := range slices.Backward(x.Items) {
		if key, isOwned := keyOf(item); isOwned {
			x.owned[key] = i
		}
	}
	return x
}

func (x *Index) add(application *Application) {
	if application.IsMade() {
		x.Items = append(x.Items, application.Manifest())
	}
	for _, resource := range argo.InSyncOrder(application.Resources) {
		item := application.Item(resource)
		// A generated Application is indexed with what it deploys, so that its findings name its addon.
		if !item.Generated || resource.Kind != "Application" {
			x.Items = append(x.Items, item)
		}
	}
}

// keyOf returns an object's identity on its cluster, if an Application applies it under a name.
func keyOf(item Item) (objectKey, bool) {
	if item.Application == nil || item.IsManifest() || item.Name == "" || !argo.PhasesOf(item.Object).Applied() {
		return objectKey{}, false
	}
	key := objectKey{item.Group(), item.Kind, item.Namespace, item.Name}
	if !item.Cluster.Described {
		key.namespace = item.LiveNamespace()
	}
	return key, true
}

// EarlierCopy returns the first object on the cluster that has the identity of Items[i], unless that is Items[i].
func (x *Index) EarlierCopy(i int) (Item, bool) {
	key, isOwned := keyOf(x.Items[i])
	if !isOwned {
		return Item{}, false
	}
	if x.Neighbours != nil {
		if first, found := x.Neighbours.owned[key]; found {
			return x.Neighbours.Items[first], true
		}
	}
	first := x.owned[key]
	return x.Items[first], first != i
}

// IdleSets returns the ApplicationSets that gave no Application.
func (x *Index) IdleSets() []Item {
	var idle []Item
	for _, item := range x.Items {
		if item.Kind == "ApplicationSet" && argo.IsOwnKind(item.Object) && !x.Hub.ExpandedSets[item.Name] {
			idle = append(idle, item)
		}
	}
	return idle
}

// Settings returns the copies of argocd-cm that configure the hub's Argo CD.
func (x *Index) Settings() []Item {
	var settings []Item
	for _, item := range x.Items {
		if item.Cluster.IsHub && item.Kind == "ConfigMap" && item.Name == "argocd-cm" {
			settings = append(settings, item)
		}
	}
	return settings
}
