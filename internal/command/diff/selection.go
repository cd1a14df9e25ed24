package diff

import (
	"path"
	"slices"

	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/tree"
)

// replace returns the published tree with the desired files of the clusters and addons that move.
// A hub's own files go with any of its clusters that is selected, even if that does not move.
func (c *composition) replace(selects, moves func(hydrated.Place) bool) (*hydrated.Tree, error) {
	s := selection{
		published: c.published,
		desired:   c.desired,
		next:      newPatch(c.draft, c.published),
		places:    map[hydrated.Place]bool{},
	}
	hubs := map[string]bool{}
	for _, cluster := range lists.SortedSet(c.published.Clusters(), c.desired.Clusters()) {
		places := c.placesOf(cluster)
		if slices.ContainsFunc(places, selects) {
			hubs[c.published.Hub(cluster)] = true
			hubs[c.desired.Hub(cluster)] = true
			s.takeCluster(places[0], places[1:], moves)
		}
	}
	for _, hub := range lists.SortedSet(c.published.Hubs(), c.desired.Hubs()) {
		if hubs[hub] {
			s.takeHub(hub)
		}
	}

	next, err := s.next.apply()
	if err != nil {
		return nil, err
	}
	return keepDeleteHooks(c.draft, c.published, next, c.permissions)
}

// selection moves parts of the desired tree into the published one.
type selection struct {
	published, desired *hydrated.Tree
	next               *patch
	// places are those that have been taken.
	places map[hydrated.Place]bool
}

func (s *selection) takeCluster(cluster hydrated.Place, addons []hydrated.Place, moves func(hydrated.Place) bool) {
	moving := slices.DeleteFunc(slices.Clone(addons), func(addon hydrated.Place) bool { return !moves(addon) })
	if moves(cluster) && len(moving) == len(addons) {
		s.places[cluster] = true
		s.next.copyFrom(s.desired, tree.Cluster(cluster.Cluster))
		return
	}

	for _, addon := range moving {
		s.places[addon] = true
		s.next.copyFrom(s.desired, addon.Folder())
	}
	// An addon cannot reach a new cluster without the cluster's own Application.
	isNew := !s.published.Has(cluster.Folder())
	ownFiles := moves(cluster) || len(moving) > 0 && isNew
	if ownFiles {
		s.places[cluster] = true
		s.next.copyFrom(s.desired, tree.Leaving(cluster.Cluster))
	}
	if ownFiles || len(moving) > 0 {
		s.takeFiles(cluster.Folder(), ownFiles, func(file *hydrated.File) bool { return s.places[file.Place] })
	}
}

// takeHub moves the Applications of the clusters that were taken, with the projects and the root.
// A hub that the fleet no longer has keeps those for as long as it has a cluster.
func (s *selection) takeHub(hub string) {
	keepsCluster := s.published.Any(tree.Hub(hub), func(file *hydrated.File) bool {
		return file.Generated && !s.places[file.Place]
	})
	ownFiles := s.desired.Has(tree.Hub(hub)) || !keepsCluster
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
