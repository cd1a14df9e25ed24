package rollout

import (
	"slices"

	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/command/publish"
)

// A rollout reads firstDepth commits, and more only if its own reach further back.
const firstDepth, mostDepth = 20, 2560

// history is the recent past of the hydrated branch, the tip first. It is all that a rollout remembers between runs.
// The last entry serves only as what the one before it changed. At the branch's start, that is an empty tree.
type history []*revision

type revision struct {
	publish.Revision
	// changed is nil until it is needed.
	changed *change
}

// change is what one commit changed.
type change struct {
	// places are listed by cluster.
	places map[string][]hydrated.Place
	// hubs has those whose projects or root Application changed.
	hubs map[string]bool
}

// update returns the history with these commits, and keeps what is known of those that it had.
func (h history) update(revisions []publish.Revision) history {
	known := map[string]*revision{}
	for _, each := range h {
		known[each.Commit] = each
	}
	updated := make(history, len(revisions))
	for i, each := range revisions {
		updated[i] = known[each.Commit]
		if updated[i] == nil {
			updated[i] = &revision{Revision: each}
		}
	}
	return updated
}

func (h history) tip() *hydrated.Tree { return h[0].Tree }

// changes returns the places of a cluster that the commit at an index changed.
func (h history) changes(index int, cluster string) []hydrated.Place {
	return h.changeAt(index).places[cluster]
}

func (h history) changeAt(index int) *change {
	if index+1 >= len(h) {
		return &change{}
	}
	if h[index].changed == nil {
		h[index].changed = changeBetween(h[index+1].Tree, h[index].Tree)
	}
	return h[index].changed
}

func changeBetween(before, after *hydrated.Tree) *change {
	difference := hydrated.ChangedBetween(before, after)
	changed := map[string][]hydrated.Place{}
	for place := range difference.Places {
		cluster := place.Cluster
		changed[cluster] = append(changed[cluster], place)
		if place.Addon != "" || before.Hub(cluster) == after.Hub(cluster) {
			continue
		}
		// On another hub, the same files are other Applications.
		for _, addon := range after.Addons(cluster) {
			changed[cluster] = append(changed[cluster], hydrated.Place{Cluster: cluster, Addon: addon})
		}
	}
	return &change{places: changed, hubs: difference.Hubs}
}

// latestHubChange returns the index of the commit that last changed a hub's own files, if that passes a test, or -1.
func (h history) latestHubChange(hub string, counts func(*revision) bool) int {
	for index, each := range h {
		if !h.changeAt(index).hubs[hub] {
			continue
		}
		if counts(each) {
			return index
		}
		break
	}
	return -1
}

// latestChanges returns the indexes of the commits that changed some clusters, back to the first that fails a test.
func (h history) latestChanges(clusters []string, counts func(*revision) bool) []int {
	var indexes []int
	for index, each := range h {
		isChanged := func(cluster string) bool { return len(h.changes(index, cluster)) > 0 }
		if !slices.ContainsFunc(clusters, isChanged) {
			continue
		}
		if !counts(each) {
			break
		}
		indexes = append(indexes, index)
	}
	return indexes
}

// placesChanged returns what latestChanges finds changed on one cluster, and how many commits back that began.
func (h history) placesChanged(cluster string, counts func(*revision) bool) (places []hydrated.Place, depth int) {
	for _, index := range h.latestChanges([]string{cluster}, counts) {
		places = append(places, h.changes(index, cluster)...)
		depth = index + 1
	}
	return places, depth
}

// unchangedSince returns the commits from the tip back to the last one that changed a path.
// An Application that is at one of them has the content of the tip.
func (h history) unchangedSince(path string) []string {
	var commits []string
	content := h.tip().Entry(path).Hash
	for _, each := range h {
		if each.Commit == "" || each.Tree.Entry(path).Hash != content {
			break
		}
		commits = append(commits, each.Commit)
	}
	return commits
}

func sortedPlaces(places []hydrated.Place) []hydrated.Place {
	slices.SortFunc(places, hydrated.Place.Compare)
	return slices.Compact(places)
}
