package rollout

import (
	"context"
	"slices"

	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/command/rollout/hub"
)

// awaitParents waits until the projects and cluster Secrets that this source commit changed for a batch have synced.
func (r *rollout) awaitParents(ctx context.Context, batch *Batch) error {
	targets := func() []*target { return r.targetsOfParents(batch.Clusters, r.isOwn) }
	return r.await(ctx, wait{batch: batch, goal: configured, targets: targets, isBrief: true})
}

// targetsOfParents returns the roots and the clusters' own Applications whose objects some commits changed.
// A root goes with the first of its clusters. While a cluster's own files wait, all clusters' count, since an earlier
// commit may have been halted at them.
func (r *rollout) targetsOfParents(clusters []string, counts func(*revision) bool) []*target {
	var targets []*target
	seenHubs := map[string]bool{}
	anyPending := slices.ContainsFunc(r.clusters, func(cluster diff.ClusterState) bool {
		return cluster.OwnFilesPending && !cluster.Held && !cluster.New && !cluster.Removed
	})
	for _, cluster := range r.clusters {
		if !slices.Contains(clusters, cluster.Name) {
			continue
		}
		parent := r.history.current(hydrated.Place{Cluster: cluster.Name})
		if parent == nil {
			continue
		}

		if !seenHubs[parent.hub] && parent.parent != nil && r.history.latestHubChange(parent.hub, counts) >= 0 {
			root := *parent.parent
			root.place = parent.place
			root.parent = parent.parent
			root.isRoot = true
			targets = append(targets, &root)
		}
		seenHubs[parent.hub] = true

		places, _ := r.history.placesChanged(cluster.Name, counts)
		if !cluster.Held && (anyPending || slices.Contains(places, parent.place)) {
			targets = append(targets, parent)
		}
	}
	return targets
}

// ownObjects checks a parent's objects other than its children, which an unrelated addon can keep from syncing.
func (j *judge) ownObjects(t *target, application *hub.Application) verdict {
	ofSync := j.operation(t, application)
	differing := slices.DeleteFunc(j.outOfSync(t, application), func(resource hub.Resource) bool {
		return resource.Group == argo.Group && resource.Kind == "Application"
	})
	status := application.Status.Sync.Status
	switch {
	case status == hub.Synced, status == "OutOfSync" && len(application.Status.Resources) > 0 && len(differing) == 0:
		return verdict{}
	case ofSync.state != ready:
		return ofSync
	}
	return notSynced(t, application, differing)
}
