// Package walk makes a seeded series of changes to a small fleet. The live suite publishes each to Argo CD and
// records what happened, and this package's test holds `garboard diff` to that record without a cluster.
package walk

import (
	"maps"
	"slices"

	"github.com/garboard/garboard/e2e/effect"
)

// The clusters. There are two hubs, so that a spoke can change its own.
var (
	Hubs   = []string{"mgmt", "east"}
	Spokes = []string{"dev", "prd"}
)

// SharedNamespaces exist on every cluster before the walk starts, and no addon renders them.
var SharedNamespaces = []string{"blue", "green", "red"}

// The projects that an addon can be in.
const (
	// wideProject admits everything, and never changes.
	wideProject = "wide"
	// tightProject admits just the kinds and namespaces in use, so it narrows in the commit that drops one.
	tightProject = "tight"
)

// Fleet is one state of the walk.
type Fleet struct {
	// spokes are those that the fleet has now, by name.
	spokes map[string]spoke
	addons []addon
}

type spoke struct {
	hub    string
	orphan bool
}

type addon struct {
	name string
	// application follows the cluster's name in the name of the addon's Application.
	application string
	namespace   string
	// project is wideProject, tightProject, or one that is as tight, and goes when no addon is in it.
	project  string
	clusters []string
	orphan   bool
	// syncOption is the Application's, or "".
	syncOption string
	noPrune    bool
	objects    []object
}

type object struct {
	kind, name string
	// namespace is empty for an object that takes the addon's, and for one that has none.
	namespace string
	// revision shows in a field that can be updated, and generation in one that cannot.
	revision, generation int
	syncOptions          string
}

func (f Fleet) clone() Fleet {
	f.spokes = maps.Clone(f.spokes)
	f.addons = slices.Clone(f.addons)
	for i := range f.addons {
		f.addons[i].clusters = slices.Clone(f.addons[i].clusters)
		f.addons[i].objects = slices.Clone(f.addons[i].objects)
	}
	return f
}

// hubOf returns "" for a spoke that the fleet does not have.
func (f Fleet) hubOf(cluster string) string {
	if slices.Contains(Hubs, cluster) {
		return cluster
	}
	return f.spokes[cluster].hub
}

func (o object) isNamespaced() bool { return o.kind != "Namespace" && o.kind != "PriorityClass" }

func (a addon) namespaceOf(o object) string {
	if o.namespace == "" && o.isNamespaced() {
		return a.namespace
	}
	return o.namespace
}

// placements returns the addon of each object on each cluster.
func (f Fleet) placements() map[effect.Key]addon {
	placed := map[effect.Key]addon{}
	for _, a := range f.addons {
		for _, cluster := range a.clusters {
			for _, o := range a.objects {
				key := effect.Key{Cluster: cluster, Kind: o.kind, Namespace: a.namespaceOf(o), Name: o.name}
				placed[key] = a
			}
		}
	}
	return placed
}

// NeedsNamespace reports whether the fleet renders a namespace on a cluster, or has objects in it.
func (f Fleet) NeedsNamespace(cluster, name string) bool {
	for key := range f.placements() {
		isNamespace := key.Kind == "Namespace" && key.Name == name
		if key.Cluster == cluster && (isNamespace || key.Namespace == name) {
			return true
		}
	}
	return false
}

// rights are what a tight project admits.
type rights struct{ kinds, namespaces []string }

func (f Fleet) rightsOf(project string) rights {
	// Any addon may get CreateNamespace=true.
	r := rights{kinds: []string{"Namespace"}}
	for _, a := range f.addons {
		if a.project != project {
			continue
		}
		r.namespaces = append(r.namespaces, a.namespace)
		for _, o := range a.objects {
			r.kinds = append(r.kinds, o.kind)
			if o.namespace != "" {
				r.namespaces = append(r.namespaces, o.namespace)
			}
		}
	}
	slices.Sort(r.kinds)
	slices.Sort(r.namespaces)
	return rights{kinds: slices.Compact(r.kinds), namespaces: slices.Compact(r.namespaces)}
}
