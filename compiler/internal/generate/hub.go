package generate

import (
	"cmp"
	"fmt"

	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/internal/validate/kinds"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/memo"
)

// Hub is a cluster that runs Argo CD, with what that Argo CD supports.
type Hub struct {
	// Version is the one that the hub states, or else that of the controller among its addons.
	Version argo.Version

	name string
	// namespace is Argo CD's own. It also reads the Applications in applicationNamespaces.
	namespace             string
	applicationNamespaces []string
	retry                 retry
	// skipsOtherPaths says whether Applications get manifest-generate-paths.
	skipsOtherPaths bool
}

// Hub describes a hub from what its addons render.
func (g *Generator) Hub(cluster *render.ClusterOutput) Hub {
	hub := Hub{name: cluster.Name, Version: argo.ParseVersion(cluster.ArgoCD)}
	hub.namespace = cluster.ArgoNamespace
	hub.applicationNamespaces = cluster.ApplicationNamespaces
	hasSyncTimeout := false
	for _, addon := range cluster.Rendered {
		for _, resource := range addon.Output.Resources {
			hub.Version = cmp.Or(hub.Version, argo.ControllerVersion(resource.Object))
			hasSyncTimeout = hasSyncTimeout || setsSyncTimeout(resource.Object)
		}
	}

	hub.retry = retry{Limit: -1, Refresh: true, Backoff: backoff{Duration: "10s", Factor: 2, MaxDuration: "3m"}}
	// An older API server refuses retry.refresh, and without it an
	// endless retry would never pick up the commit that fixes the sync.
	if hub.Version.IsBefore(argo.RetryRefreshSince) || cluster.ArgoCD == "" && lacksRetryRefresh(cluster.Kinds) {
		hub.retry.Limit = 5
		hub.retry.Refresh = false
	}
	// With that annotation, an older Argo CD would never sync a revert that arrives before the timeout.
	missesLateCommits := hasSyncTimeout && hub.Version.IsBefore(argo.LateCommitSince)
	hub.skipsOtherPaths = !missesLateCommits && g.fitsWebhook(cluster)
	return hub
}

// Digest covers what a spoke's Applications take from its hub, and from the size of the fleet.
func (g *Generator) Digest(hub Hub) model.Digest {
	clusters := 0
	if hub.skipsOtherPaths {
		clusters = len(g.fleet.Clusters) + len(g.fleet.Faulty)
	}
	return memo.Key(fmt.Sprintf("%#v", hub), clusters)
}

// fitsWebhook reports whether a webhook could list every file of the fleet, if all clusters were of this one's size.
// The true total is no measure, since a cluster's bytes must not depend on which others are rendered.
func (g *Generator) fitsWebhook(cluster *render.ClusterOutput) bool {
	const ownFiles = 3     // its Application, its Secret, and the index of its addons' Applications
	const filesOfAddon = 2 // an Application and an index
	files := ownFiles
	for _, addon := range cluster.Rendered {
		files += filesOfAddon + len(addon.Output.Resources)
	}
	return files*(len(g.fleet.Clusters)+len(g.fleet.Faulty)) <= argo.MostWebhookFiles
}

func setsSyncTimeout(object *model.Object) bool {
	if object.Kind != "ConfigMap" || object.Name != "argocd-cmd-params-cm" {
		return false
	}
	seconds := manifest.String(object.Body(), "data", "controller.sync.timeout.seconds")
	return seconds != "" && seconds != "0"
}

// lacksRetryRefresh reads the hub's own Application CRD, if it has one with a schema.
func lacksRetryRefresh(table *kinds.Table) bool {
	custom, _ := table.Lookup(argo.Group, "Application")
	if custom.CRD == nil {
		return false
	}
	schema := manifest.Map(custom.CRD.Object.Body(), "spec", "versions", "0", "schema", "openAPIV3Schema")
	syncPolicy := manifest.Map(schema, "properties", "spec", "properties", "syncPolicy")
	fields := manifest.Map(syncPolicy, "properties", "retry", "properties")
	return fields != nil && fields["refresh"] == nil
}
