package appset

import (
	"regexp"
	"slices"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/standin"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

func (e *expansion) clusters(g generator) ([]row, bool) {
	selector, ok := e.selector(manifest.Map(g.spec, "selector"), extend(g.path, "selector"))
	if !ok {
		return nil, false
	}
	standIns := e.addStandIns(g, selector)
	if e.clustersUnknown() && len(selector) > 0 && len(standIns) == 0 {
		return nil, g.overrides && len(e.standIns) > 0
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
	for _, cluster := range standIns {
		made := e.clusterRow(cluster)
		made.standIn = cluster.Name + " " + cluster.Server
		rows = append(rows, made)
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
	if len(standIns) > 0 {
		list.standIn = standIns[0].Name
	}
	return []row{list}, true
}

// addStandIns returns the clusters to use for those which a generator may select and the input lacks, and says so.
func (e *expansion) addStandIns(g generator, wanted selector) []argo.ClusterSecret {
	isLeftOut := func(cluster argo.ClusterSecret) bool { return !wanted.matches(cluster.Labels) }
	if g.overrides && len(e.standIns) > 0 {
		return slices.DeleteFunc(slices.Clone(e.standIns), isLeftOut)
	}
	matching := slices.DeleteFunc(slices.Clone(e.Clusters), isLeftOut)
	hasRemote := slices.ContainsFunc(matching, func(cluster argo.ClusterSecret) bool {
		return cluster.Server != argo.InClusterServer
	})
	namesOthers := !hasRemote && len(e.unknownAmong(g.around.named)) > 0
	// With no selector, the local cluster serves as well as a stand-in, unless it lacks a key or a folder.
	needsOther := len(matching) == 0 && (len(wanted) > 0 || readsCluster.Match(e.set.JSON))
	var standIns []argo.ClusterSecret
	if e.StandIn != nil && !g.overrides && (namesOthers || needsOther) {
		standIns = e.standInsFor(wanted, g.around)
		e.standIns = standIns
	}

	finding := &diag.Finding{
		Rule:    ruleid.NotChecked,
		At:      e.set.Origin.At(g.path...),
		Message: "the input holds no cluster Secret, so the Applications for registered clusters are not checked",
		Hint:    "lint the cluster Secrets too, or name a file of them with --clusters",
	}
	if len(standIns) > 0 {
		finding.Cause = standin.Cause
		finding.Message = "the input lacks the clusters that the generator selects, " +
			"so its template is checked with stand-ins, and what rests on the cluster is not"
	}
	if len(standIns) > 0 || e.clustersUnknown() {
		e.faults = append(e.faults, finding)
	}
	return standIns
}

// readsCluster matches the JSON of a set that reads a cluster's labels or annotations, or has its name in a path.
var readsCluster = regexp.MustCompile(`metadata\.(labels|annotations)|/[\w.-]*\{\{ *\.?name(Normalized)? *\}\}`)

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
