package appset

import (
	"slices"

	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

func (e *expansion) clusters(g generator) ([]row, bool) {
	selector, ok := e.selector(manifest.Map(g.spec, "selector"), extend(g.path, "selector"))
	if !ok {
		return nil, false
	}
	if e.clustersUnknown() {
		e.fail(ruleid.NotChecked, g.path, "lint the cluster Secrets too, or name a file of them with --clusters",
			"the input holds no cluster Secret, so the Applications for registered clusters are not checked")
		if len(selector) > 0 {
			return nil, false
		}
	}
	var rows []row
	for _, cluster := range e.Clusters {
		if selector.matches(cluster.Labels) {
			rows = append(rows, e.clusterRow(cluster))
		}
	}
	isLocal := func(cluster argo.ClusterSecret) bool { return cluster.Server == argo.InClusterServer }
	if len(selector) == 0 && !slices.ContainsFunc(e.Clusters, isLocal) {
		local := e.clusterRow(argo.ClusterSecret{Name: argo.InClusterName, Server: argo.InClusterServer})
		local.guessed = e.clustersUnknown()
		rows = append(rows, local)
	}
	rows = e.withValues(g, rows)
	if g.spec["flatList"] != true {
		return rows, true
	}
	all := make([]any, len(rows))
	for i, each := range rows {
		all[i] = each.parameters
	}
	list := row{
		parameters: map[string]any{"clusters": all},
		label:      "the list of clusters",
		guessed:    e.clustersUnknown(),
	}
	return []row{list}, true
}

func (e *expansion) clusterRow(cluster argo.ClusterSecret) row {
	parameters := map[string]any{
		"name":           cluster.Name,
		"nameNormalized": normalize(cluster.Name),
		"server":         cluster.Server,
		"project":        cluster.Project,
	}
	metadata := map[string]any{}
	if len(cluster.Labels) > 0 {
		metadata["labels"] = cluster.Labels
	}
	if len(cluster.Annotations) > 0 {
		metadata["annotations"] = cluster.Annotations
	}
	switch {
	case len(metadata) == 0:
	case e.goTemplate():
		parameters["metadata"] = metadata
	default:
		for key, value := range flatten(metadata) {
			parameters["metadata."+key] = value
		}
	}
	return row{parameters: parameters, label: "cluster " + cluster.Name}
}
