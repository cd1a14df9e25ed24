package fleet

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	kjson "sigs.k8s.io/json"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/memo"
	"github.com/garboard/garboard/internal/parallel"
	"github.com/garboard/garboard/internal/ruleid"
)

type clusterFields struct {
	Kubernetes  string                     `json:"kubernetes"`
	Hub         string                     `json:"hub"`
	ArgoCD      string                     `json:"argocd"`
	Server      string                     `json:"server"`
	Labels      map[string]string          `json:"labels"`
	VarsFiles   []fileSpec                 `json:"varsFiles"`
	CRDs        []Manifests                `json:"crds"`
	APIs        []string                   `json:"apis"`
	Register    *Register                  `json:"register"`
	Application map[string]any             `json:"application"`
	OnRemove    string                     `json:"onRemove"`
	Hold        string                     `json:"hold"`
	Addons      map[string]clusterOverride `json:"addons"`

	ArgoNamespace         string   `json:"argoNamespace"`
	ApplicationNamespaces []string `json:"applicationNamespaces"`
}

type clusterOverride struct {
	Enabled *bool  `json:"enabled"`
	Hold    string `json:"hold"`
	overrideSpec
}

// unpackOverrides decodes what readCluster has already checked.
func unpackOverrides(packed []byte) map[string]clusterOverride {
	var overrides map[string]clusterOverride
	_ = kjson.UnmarshalCaseSensitivePreserveInts(packed, &overrides)
	// Params go back into CUE, so their numbers keep the digits that were written.
	var exact map[string]struct {
		Params map[string]any `json:"params"`
	}
	decoder := json.NewDecoder(bytes.NewReader(packed))
	decoder.UseNumber()
	_ = decoder.Decode(&exact)
	for addon, override := range overrides {
		override.Params = exact[addon].Params
		overrides[addon] = override
	}
	return overrides
}

// readClusters returns the clusters that have no fault of their own, and what is known of the others.
func (l *loader) readClusters(ctx context.Context, names, addons []string) ([]*ClusterSpec, []model.Cluster) {
	clusters := make([]*ClusterSpec, len(names))
	parallel.Each(ctx, len(names), func(i int) { clusters[i] = l.readCluster(names[i], addons) })

	var valid []*ClusterSpec
	var faulty []model.Cluster
	servers := map[hubServer]*ClusterSpec{}
	for i, cluster := range clusters {
		if cluster != nil && l.checkHub(cluster, names, clusters) && l.claimServer(cluster, servers) {
			valid = append(valid, cluster)
			continue
		}
		known := model.Cluster{Name: names[i]}
		if !slices.Contains(l.unreadClusters, known.Name) {
			labels := export(l.valueAt("clusters", known.Name, "labels"), 1)
			known.Labels = manifest.StringMap(labels)
			known.Hub, _ = l.valueAt("clusters", known.Name, "hub").String()
		}
		faulty = append(faulty, known)
	}
	return valid, faulty
}

// settleArgoNamespaces gives each cluster the namespace of its hub's Argo CD.
func settleArgoNamespaces(clusters []*ClusterSpec, fallback string) {
	stated := map[string]string{}
	for _, cluster := range clusters {
		stated[cluster.Name] = cluster.ArgoNamespace
	}
	for _, cluster := range clusters {
		cluster.ArgoNamespace = cmp.Or(stated[cluster.Hub], fallback)
	}
}

// UnknownVersion returns the finding for a release of Kubernetes that garboard does not know.
func UnknownVersion(version kube.Version) (diag.Finding, bool) {
	nearest, isOther := version.Nearest()
	const format = "garboard does not know Kubernetes %s, and takes it to have the kinds of %s"
	finding := diag.Finding{
		Rule:    ruleid.NotChecked,
		Message: fmt.Sprintf(format, version.Release(), nearest.Release()),
		Hint:    "check the version; if it is right, upgrade garboard",
	}
	if version.Before(nearest.Minor) {
		finding.Hint = "check the version, which may have lost a digit"
	}
	return finding, isOther
}

// reportCluster reports a finding about a field of a cluster.
func (l *loader) reportCluster(name string, finding diag.Finding, field ...string) {
	path := extend(model.Path{"clusters", name}, field...)
	finding.At = l.locate(path...)
	finding.Field = path
	finding.Subject = withinCluster(name)
	l.report(finding)
}

func (l *loader) readCluster(name string, addons []string) *ClusterSpec {
	if slices.Contains(l.unreadClusters, name) || !l.checkClusterName(name) {
		return nil
	}
	var spec clusterFields
	plain, ok := l.readClusterFields(&spec, name)
	for _, addon := range manifest.Keys(plain, "addons") {
		if !slices.Contains(addons, addon) {
			l.reportCluster(name, unknownName(model.Position{}, "addon", addon, addons), "addons", addon)
		}
	}
	if !ok {
		return nil
	}
	version, err := kube.ParseVersion(spec.Kubernetes)
	if err != nil {
		l.reportCluster(name, diag.Finding{Message: err.Error()}, "kubernetes")
		return nil
	}
	cluster := l.newClusterSpec(name, spec, plain)
	cluster.Kubernetes = version.String()
	if finding, isUnknown := UnknownVersion(version); isUnknown {
		finding.At = cluster.Origin.At("kubernetes")
		finding.Clusters = []string{name}
		l.warn(finding)
	}
	if !l.checkHubFields(cluster, plain) {
		return nil
	}
	vars, ok := l.readVars(cluster, spec.VarsFiles, manifest.Map(plain, "vars"))
	if !l.checkAddress(cluster) || !ok {
		return nil
	}
	cluster.input = map[string]any{
		"name":       name,
		"kubernetes": spec.Kubernetes,
		"labels":     manifest.Merge(manifest.Map(plain, "labels")),
		"vars":       vars,
	}
	if cluster.Server != "" {
		cluster.input["server"] = cluster.Server
	}
	return cluster
}

// newClusterSpec takes over the fields that need no check. plain holds them as they are written.
func (l *loader) newClusterSpec(name string, spec clusterFields, plain any) *ClusterSpec {
	cluster := &ClusterSpec{
		Cluster: model.Cluster{
			Name:   name,
			Hub:    cmp.Or(spec.Hub, name),
			Server: strings.TrimRight(spec.Server, "/"),
			ArgoCD: spec.ArgoCD,
			Labels: spec.Labels,
			Origin: l.origin(scope{}, "clusters", name),

			ArgoNamespace:         spec.ArgoNamespace,
			ApplicationNamespaces: spec.ApplicationNamespaces,
		},
		CRDs:     spec.CRDs,
		APIs:     spec.APIs,
		Register: spec.Register,
		Orphan:   spec.OnRemove == "orphan",
		Application: model.Layer{
			Name:   "cluster " + name,
			Values: spec.Application,
			Origin: l.origin(scope{}, "clusters", name, "application"),
		},
		addonEntries: map[string]addonEntry{},
		hold:         spec.Hold,
		digest:       memo.Key(plain),
	}
	for i := range cluster.CRDs {
		cluster.CRDs[i].Origin = l.origin(scope{}, "clusters", name, "crds", strconv.Itoa(i))
	}
	cluster.packedOverrides, _ = json.Marshal(manifest.Map(plain, "addons"))
	for addon, override := range spec.Addons {
		isOverride := func(field string) bool { return field != "enabled" && field != "hold" }
		cluster.addonEntries[addon] = addonEntry{
			hold:        override.Hold,
			setsEnabled: override.Enabled != nil,
			overrides:   slices.ContainsFunc(manifest.Keys(plain, "addons", addon), isOverride),
		}
	}
	return cluster
}

// checkHubFields refuses a spoke that sets what only a hub has.
func (l *loader) checkHubFields(cluster *ClusterSpec, plain any) bool {
	for _, field := range []string{"argoNamespace", "applicationNamespaces"} {
		if manifest.Get(plain, field) != nil && !cluster.IsHub() {
			message := fmt.Sprintf("%s is not a hub, so %s has no effect", cluster.Name, field)
			l.reportCluster(cluster.Name, diag.Finding{Message: message, Hint: "set it on " + cluster.Hub}, field)
			return false
		}
	}
	return true
}
