package fleet

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/parallel"
	"github.com/garboard/garboard/internal/secret"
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
	Addons      map[string]clusterOverride `json:"addons"`
}

type clusterOverride struct {
	Enabled *bool `json:"enabled"`
	overrideSpec
}

// readClusters returns the clusters that have no fault of their own, and what is known of the others.
func (l *loader) readClusters(ctx context.Context, names, addons []string) ([]*ClusterSpec, []model.Cluster) {
	clusters := make([]*ClusterSpec, len(names))
	parallel.Each(ctx, len(names), func(i int) { clusters[i] = l.readCluster(names[i], addons) })

	var sound []*ClusterSpec
	var faulty []model.Cluster
	servers := map[hubServer]*ClusterSpec{}
	for i, cluster := range clusters {
		if cluster != nil && l.checkHub(cluster, names, clusters) && l.claimServer(cluster, servers) {
			sound = append(sound, cluster)
			continue
		}
		known := model.Cluster{Name: names[i]}
		if !slices.Contains(l.unreadClusters, known.Name) {
			labels := export(lookup(l.root, "clusters", known.Name, "labels"), 1)
			known.Labels = manifest.StringMap(labels)
		}
		faulty = append(faulty, known)
	}
	return sound, faulty
}

// reportCluster reports a finding about a field of a cluster.
func (l *loader) reportCluster(name string, finding diag.Finding, field ...string) {
	path := extend(model.Path{"clusters", name}, field...)
	finding.At = l.locate(path...)
	finding.Field = path
	finding.Subject = withinCluster(name)
	l.report(finding)
}

// checkHub checks that a cluster's hub is one. clusters has those of names, with nil for a faulty one.
func (l *loader) checkHub(cluster *ClusterSpec, names []string, clusters []*ClusterSpec) bool {
	i, exists := slices.BinarySearch(names, cluster.Hub)
	switch {
	case !exists:
		l.reportCluster(cluster.Name, unknownName(model.Position{}, "cluster", cluster.Hub, names), "hub")
	case clusters[i] != nil && !clusters[i].IsHub():
		l.reportCluster(cluster.Name, diag.Finding{
			Message: cluster.Hub + " is not a hub: it has a hub of its own",
			Hint:    fmt.Sprintf("hub: %q", clusters[i].Hub),
		}, "hub")
	case cluster.ArgoCD != "" && !cluster.IsHub():
		l.reportCluster(cluster.Name, diag.Finding{
			Message: cluster.Name + " states a version of Argo CD, but runs none: it has a hub",
			Hint:    "state the version on " + cluster.Hub,
		}, "argocd")
	case cluster.Server == argo.InClusterServer && !cluster.IsHub():
		l.reportCluster(cluster.Name, diag.Finding{
			Message: cluster.Name + " has the address of its hub, so its addons would be deployed there",
			Hint:    "give the URL at which " + cluster.Hub + " reaches it",
		}, "server")
	default:
		return true
	}
	return false
}

type hubServer struct{ hub, server string }

// claimServer checks that no other cluster of the same hub has a cluster's server.
func (l *loader) claimServer(cluster *ClusterSpec, claimed map[hubServer]*ClusterSpec) bool {
	key := hubServer{cluster.Hub, cluster.Server}
	other := claimed[key]
	if other == nil || cluster.Server == "" {
		claimed[key] = cluster
		return true
	}
	l.reportCluster(cluster.Name, diag.Finding{
		Message: fmt.Sprintf("%s has the same server as %s, so Argo CD would take them for one cluster",
			cluster.Name, other.Name),
		Notes: []model.Note{{Message: "the other", Position: other.Origin.At("server")}},
	}, "server")
	return false
}

func (l *loader) readCluster(name string, addons []string) *ClusterSpec {
	if slices.Contains(l.unreadClusters, name) {
		return nil
	}
	var spec clusterFields
	plain, ok := l.read(shapes().cluster, &spec, scope{}, "clusters", name)
	origin := l.origin(scope{}, "clusters", name)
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
	cluster := &ClusterSpec{
		Cluster: model.Cluster{
			Name: name, Hub: cmp.Or(spec.Hub, name), Server: strings.TrimRight(spec.Server, "/"),
			Kubernetes: version.String(), ArgoCD: spec.ArgoCD, Labels: spec.Labels, Origin: origin,
		},
		CRDs: spec.CRDs, APIs: spec.APIs, Register: spec.Register, Orphan: spec.OnRemove == "orphan", overrides: spec.Addons,
		Application: model.Layer{Name: "cluster " + name, Values: spec.Application, Origin: l.origin(scope{}, "clusters", name, "application")},
	}
	for i := range cluster.CRDs {
		cluster.CRDs[i].Origin = l.origin(scope{}, "clusters", name, "crds", strconv.Itoa(i))
	}
	for addon, override := range cluster.overrides {
		override.Params = manifest.Map(plain, "addons", addon, "params")
		cluster.overrides[addon] = override
	}
	vars, ok := l.readVars(cluster, spec.VarsFiles, manifest.Map(plain, "vars"))
	if !l.checkAddress(cluster) || !ok {
		return nil
	}
	cluster.facts = map[string]any{"name": name, "kubernetes": spec.Kubernetes, "labels": manifest.Merge(manifest.Map(plain, "labels")), "vars": vars}
	if cluster.Server != "" {
		cluster.facts["server"] = cluster.Server
	}
	return cluster
}

// checkAddress checks how the hub finds and authenticates to a cluster.
func (l *loader) checkAddress(cluster *ClusterSpec) bool {
	reject := func(field, hint, format string) bool {
		return l.reject(scope{}, model.Path{"clusters", cluster.Name, field}, hint, format, cluster.Name)
	}
	isHub := cluster.IsHub()
	if isHub {
		if cluster.Server = cmp.Or(cluster.Server, argo.InClusterServer); cluster.Server != argo.InClusterServer {
			return reject("server", `if another cluster's Argo CD deploys here, add hub: "<its name>"; if not, remove server`,
				"%s names no hub, so it runs its own Argo CD, which reaches it at "+argo.InClusterServer)
		}
	}
	register := cluster.Register
	if register == nil {
		return true
	}
	methods := 0
	for _, given := range []bool{register.AWS != nil, register.Exec != nil, register.ExternalSecret != nil} {
		if given {
			methods++
		}
	}
	switch {
	case isHub && methods > 0:
		return reject("register", "write register: {}", "%s is a hub, which reaches itself with its own service account")
	case !isHub && methods != 1:
		return reject("register", "", "%s must be registered with exactly one of aws, exec and externalSecret")
	case register.Exec != nil && passesCredential(register.Exec.Args):
		return reject("register", "let the command fetch it, or use externalSecret", "the command that registers %s is given a credential, which would be committed")
	case cluster.Server == "":
		return reject("register", `add server: "https://..."`, "%s cannot be registered without a server")
	}
	return true
}

func passesCredential(arguments []string) bool {
	for i, argument := range arguments {
		flag, value, joined := strings.Cut(argument, "=")
		if !joined && i+1 < len(arguments) {
			value = arguments[i+1]
		}
		if strings.HasPrefix(flag, "-") && secret.Key(flag) && value != "" && !strings.ContainsAny(value[:1], "-$/") {
			return true
		}
	}
	return false
}
