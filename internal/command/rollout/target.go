package rollout

import (
	"slices"

	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/tree"
)

// location is a namespace of a hub, in which Applications are listed.
type location struct{ hub, namespace string }

// address names a live Application.
type address struct {
	location
	name string
}

// target is an Application that must reach what the tip of the branch has, or else be gone.
type target struct {
	address
	place hydrated.Place
	// manifest is the Application in the tip or, if it is removed, as it was last published.
	manifest *hydrated.File
	removed  bool
	// revisions are the commits at which its folder is as in the tip.
	revisions []string
	// parent syncs the manifest. It is nil for a target that is itself only looked at as a parent.
	parent *target
	// isRoot marks a hub's root Application. Its place is a cluster that waits for it.
	isRoot  bool
	windows argo.SyncWindows
}

func addressIn(published *hydrated.Tree, application *hydrated.File) address {
	return address{location{published.Hub(application.Place.Cluster), application.Namespace}, application.Name}
}

// targets returns the Applications of some places, with those that the places had up to a number of commits ago.
func (h history) targets(places []hydrated.Place, depth int) []*target {
	var targets []*target
	for _, place := range places {
		current := h.current(place)
		var known []address
		reach := len(h)
		if current != nil {
			targets = append(targets, current)
			known = append(known, current.address)
			reach = min(depth+1, len(h))
		}

		for _, revision := range h[:reach] {
			former := revision.Tree.Application(place)
			if former == nil || slices.Contains(known, addressIn(revision.Tree, former)) {
				continue
			}
			removed := &target{address: addressIn(revision.Tree, former), place: place, manifest: former, removed: true}
			known = append(known, removed.address)
			// A hub whose folder is gone prunes nothing.
			if h.tip().Has(tree.Hub(removed.hub)) {
				removed.parent = h.parentOf(removed)
				targets = append(targets, removed)
			}
		}
	}
	return targets
}

// current returns the target for a place's Application in the tip, or nil.
func (h history) current(place hydrated.Place) *target {
	application := h.tip().Application(place)
	if application == nil {
		return nil
	}
	t := &target{
		address:   addressIn(h.tip(), application),
		place:     place,
		manifest:  application,
		revisions: h.unchangedSince(application.SourceFolder()),
	}
	t.parent = h.parentOf(t)
	if project := h.tip().Project(t.hub, application.Text("spec", "project")); project != nil {
		t.windows = argo.WindowsOf(project.Body, application.Body)
	}
	return t
}

// parentOf returns the Application that creates, updates or prunes a target on its hub, or nil.
func (h history) parentOf(child *target) *target {
	cluster := child.place.WholeCluster()
	if child.place.Addon != "" && h.tip().Hub(cluster.Cluster) == child.hub {
		application := h.tip().Application(cluster)
		if application == nil {
			return nil
		}
		return &target{
			address:   addressIn(h.tip(), application),
			manifest:  application,
			revisions: h.unchangedSince(application.SourceFolder()),
		}
	}

	root := rootOf(h.tip(), child.hub)
	if root == nil {
		return nil
	}
	return &target{
		address:   address{location{child.hub, root.Namespace}, root.Name},
		manifest:  root,
		revisions: h.unchangedSince(tree.Hub(child.hub)),
	}
}

// rootOf returns the Application that syncs a hub's folder, or nil.
func rootOf(published *hydrated.Tree, hub string) *hydrated.File {
	for _, file := range published.Files(tree.Hub(hub)) {
		if file.IsApplication() && !file.Generated {
			return file
		}
	}
	return nil
}

func (t *target) path() string { return t.manifest.Text("spec", "source", "path") }

// addHubsOf adds the places where the tip has the Applications of some clusters.
func (h history) addHubsOf(clusters []string, locations map[location]bool) {
	for _, cluster := range clusters {
		if application := h.tip().Application(hydrated.Place{Cluster: cluster}); application != nil {
			locations[addressIn(h.tip(), application).location] = true
		}
	}
}
