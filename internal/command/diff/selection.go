package diff

import (
	"path"
	"slices"

	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/tree"
)

// nextTree returns the published tree with what is selected replaced by what is desired.
// Files that are not garboard's stay.
func nextTree(
	draft *objects.Draft, published, desired *hydrated.Tree, selects func(cluster, addon string) bool,
) (*hydrated.Tree, error) {
	next := newPatch(draft, published)
	next.copyFrom(desired, tree.Marker)
	if selects == nil {
		for _, folder := range tree.Folders() {
			next.copyFrom(desired, folder)
		}
		return next.apply()
	}

	s := selection{
		published: published,
		desired:   desired,
		next:      next,
		places:    map[hydrated.Place]bool{},
		hubs:      map[string]bool{},
	}
	for _, cluster := range union(published.Clusters(), desired.Clusters()) {
		s.takeCluster(cluster, selects)
	}
	for _, hub := range union(published.Hubs(), desired.Hubs()) {
		s.takeHub(hub)
	}
	return next.apply()
}

func union(a, b []string) []string { return sortedSet(slices.Concat(a, b)) }

// selection moves parts of the desired tree into the published one.
type selection struct {
	published, desired *hydrated.Tree
	next               *patch
	// places are those that have been taken, and hubs are the hubs of their clusters in either tree.
	places map[hydrated.Place]bool
	hubs   map[string]bool
}

func (s *selection) takeCluster(cluster string, selects func(cluster, addon string) bool) {
	anyAddon := false
	for _, addon := range union(s.published.Addons(cluster), s.desired.Addons(cluster)) {
		if selects(cluster, addon) {
			anyAddon = true
			s.places[hydrated.Place{Cluster: cluster, Addon: addon}] = true
			s.next.copyFrom(s.desired, tree.Addon(cluster, addon))
		}
	}

	// An addon cannot reach a new cluster without the cluster's own Application.
	isNew := !s.published.Has(tree.Apps(cluster))
	ownFiles := selects(cluster, "") || anyAddon && isNew
	if !ownFiles && !anyAddon {
		return
	}
	if ownFiles {
		s.places[hydrated.Place{Cluster: cluster}] = true
		s.next.remove(tree.Leaving(cluster))
	}
	s.hubs[s.published.Hub(cluster)] = true
	s.hubs[s.desired.Hub(cluster)] = true
	s.takeFiles(tree.Apps(cluster), ownFiles, func(file *hydrated.File) bool { return s.places[file.Place] })
}

// takeHub moves the Applications of the selected clusters. The projects and the root go with any of them,
// so that an addon never arrives without the rights that it needs.
func (s *selection) takeHub(hub string) {
	if !s.hubs[hub] {
		return
	}
	// The hub of a selected cluster may be gone from the fleet without being selected itself.
	ownFiles := s.desired.Has(tree.Hub(hub)) || s.places[hydrated.Place{Cluster: hub}]
	s.takeFiles(tree.Hub(hub), ownFiles, func(file *hydrated.File) bool {
		if file.Generated {
			return s.places[file.Place]
		}
		return ownFiles
	})
}

// takeFiles replaces the selected files of a folder. ownFiles says that the folder itself may go.
func (s *selection) takeFiles(folder string, ownFiles bool, selected func(*hydrated.File) bool) {
	var added, removed []string
	published := s.published.Files(folder)
	for _, file := range published {
		if selected(file) {
			s.next.remove(file.Path)
			removed = append(removed, path.Base(file.Path))
		}
	}
	for _, file := range s.desired.Files(folder) {
		if selected(file) {
			s.next.copyFrom(s.desired, file.Path)
			added = append(added, path.Base(file.Path))
		}
	}

	if ownFiles && !s.desired.Has(folder) && len(removed) == len(published) {
		s.next.remove(folder + "/" + tree.Index)
		return
	}
	s.next.reindex(folder, added, removed)
}
