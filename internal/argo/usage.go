package argo

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
)

// Usage is everything that Argo CD checks against a project to sync and delete some Applications.
// It refers to no object, so it can be kept after they are released. The zero value uses nothing.
type Usage struct {
	sources      set[string]
	destinations set[model.Destination]
	// clusterResources have names, since the cluster-scoped lists of a project can match on them.
	clusterResources set[GroupKind]
	namespacedKinds  set[GroupKind]
}

// Add records what an Application uses. cluster is the name and server by which Argo CD knows its destination;
// its namespace is ignored.
func (u *Usage) Add(application *model.Application, cluster model.Destination) {
	useNamespace := func(namespace string) {
		u.destinations.add(model.Destination{Server: cluster.Server, Name: cluster.Name, Namespace: namespace})
	}
	for _, source := range application.Sources {
		u.AddSource(source.URL)
	}

	namespace := application.Destination.Namespace
	useNamespace(namespace)
	if CreatesNamespace(application.Object) && namespace != "" && !kube.BuiltinNamespace(namespace) {
		u.clusterResources.add(GroupKind{Kind: "Namespace", Name: namespace})
	}

	for _, resource := range application.Resources {
		// Delete hooks count, since Argo CD checks them against the project when it creates them.
		if !PhasesOf(resource.Object).Applied() {
			continue
		}
		if resource.Namespace == "" {
			u.clusterResources.add(GroupKind{Group: resource.Group(), Kind: resource.Kind, Name: resource.Name})
			continue
		}
		u.namespacedKinds.add(GroupKind{Group: resource.Group(), Kind: resource.Kind})
		useNamespace(resource.Namespace)
	}
}

// AddSource records the use of a repository. A local source has no URL, and needs no right.
func (u *Usage) AddSource(url string) {
	if url != "" {
		u.sources.add(url)
	}
}

// Merge records all that another Usage holds.
func (u *Usage) Merge(other *Usage) {
	u.sources.addAll(other.sources)
	u.destinations.addAll(other.destinations)
	u.clusterResources.addAll(other.clusterResources)
	u.namespacedKinds.addAll(other.namespacedKinds)
}

// Rights is the lists of an AppProject that grant something.
type Rights struct {
	SourceRepos                []string            `json:"sourceRepos"`
	Destinations               []model.Destination `json:"destinations"`
	ClusterResourceWhitelist   []GroupKind         `json:"clusterResourceWhitelist"`
	NamespaceResourceWhitelist []GroupKind         `json:"namespaceResourceWhitelist"`
}

// Tightest returns the rights that are used, and no others. The lists are sorted, and never nil.
func (u *Usage) Tightest() Rights {
	var destinations set[model.Destination]
	for destination := range u.destinations {
		if destination.Server != "" {
			destination.Name = ""
		}
		destinations.add(destination)
	}

	var clusterKinds set[GroupKind]
	for resource := range u.clusterResources {
		clusterKinds.add(GroupKind{Group: resource.Group, Kind: resource.Kind})
	}

	return Rights{
		SourceRepos:                u.sources.sorted(cmp.Compare[string]),
		Destinations:               destinations.sorted(compareDestinations),
		ClusterResourceWhitelist:   clusterKinds.sorted(compareKinds),
		NamespaceResourceWhitelist: u.namespacedKinds.sorted(compareKinds),
	}
}

func compareDestinations(a, b model.Destination) int {
	return cmp.Or(cmp.Compare(a.Server, b.Server), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace))
}

func compareKinds(a, b GroupKind) int {
	return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind))
}

// Unused returns a note for each entry of a project that admits nothing that is used.
// origin is where the project was written.
func (u *Usage) Unused(policy *Policy, origin model.Origin) []model.Note {
	var notes []model.Note
	note := func(list string, index int, entry string) {
		position := origin.At("spec", list, strconv.Itoa(index))
		notes = append(notes, model.Note{Message: list + ": " + entry, Position: position})
	}
	noteKinds := func(list string, entries []GroupKind, used set[GroupKind], byName bool) {
		for i, entry := range entries {
			admits := func(resource GroupKind) bool { return entry.matches(resource, byName) }
			if !used.containsFunc(admits) {
				note(list, i, fmt.Sprintf("{group: %q, kind: %q}", entry.Group, entry.Kind))
			}
		}
	}

	for i, entry := range policy.SourceRepos {
		admits := func(url string) bool { return policy.SourceHits(entry, Spellings(url)...) }
		if !IsDeny(entry) && !u.sources.containsFunc(admits) {
			note("sourceRepos", i, strconv.Quote(entry))
		}
	}
	for i, entry := range policy.Destinations {
		if !u.usesDestination(entry) {
			note("destinations", i, fmt.Sprintf("namespace %q on %q", entry.Namespace, entry.Server+entry.Name))
		}
	}
	noteKinds("clusterResourceWhitelist", policy.ClusterResourceWhitelist, u.clusterResources, true)
	noteKinds("namespaceResourceWhitelist", policy.NamespaceResourceWhitelist, u.namespacedKinds, false)
	return notes
}

func (u *Usage) usesDestination(entry model.Destination) bool {
	onlyEntry := &Policy{Destinations: []model.Destination{entry}}
	return u.destinations.containsFunc(func(destination model.Destination) bool {
		// A cluster that the fleet knows only by name still has a server, which "*" matches.
		destination.Server = cmp.Or(destination.Server, "unknown")
		return onlyEntry.PermitsDestination(destination)
	})
}

// set is ready for use when nil.
type set[T comparable] map[T]struct{}

func (s *set[T]) add(item T) {
	if *s == nil {
		*s = set[T]{}
	}
	(*s)[item] = struct{}{}
}

func (s *set[T]) addAll(other set[T]) {
	for item := range other {
		s.add(item)
	}
}

func (s set[T]) containsFunc(test func(T) bool) bool {
	for item := range s {
		if test(item) {
			return true
		}
	}
	return false
}

func (s set[T]) sorted(compare func(a, b T) int) []T {
	items := slices.AppendSeq(make([]T, 0, len(s)), maps.Keys(s))
	slices.SortFunc(items, compare)
	return items
}
