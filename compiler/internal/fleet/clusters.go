package fleet

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/parallel"
	"github.com/garboard/garboard/internal/secret"
)

type clusterSpec struct {
	Kubernetes  string                     `json:"kubernetes"`
	Hub         string                     `json:"hub"`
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

// readClusters returns the clusters that have no fault of their own.
func (l *loader) readClusters(ctx context.Context, names, addons []string) []*Cluster {
	clusters := make([]*Cluster, len(names))
	parallel.Each(ctx, len(names), func(i int) { clusters[i] = l.readCluster(names[i], addons) })
	var sound []*Cluster
	servers := map[[2]string]*Cluster{}
	for _, cluster := range clusters {
		if cluster == nil {
			continue
		}
		i, exists := slices.BinarySearch(names, cluster.Hub)
		address := [2]string{cluster.Hub, cluster.Server}
		switch {
		case !exists:
			l.failUnknown(cluster.Origin.At("hub"), "cluster", cluster.Hub, names)
		case clusters[i] != nil && clusters[i].Hub != cluster.Hub:
			l.fail(cluster.Origin.At("hub"), fmt.Sprintf("hub: %q", clusters[i].Hub), "%s is not a hub: it has a hub of its own", cluster.Hub)
		case cluster.Server == argo.InClusterServer && cluster.Hub != cluster.Name:
			l.fail(cluster.Origin.At("server"), "give the URL at which "+cluster.Hub+" reaches it", "%s has the address of its hub, so its addons would be deployed there", cluster.Name)
		case cluster.Server != "" && servers[address] != nil:
			l.report(model.Diagnostic{
				Position: cluster.Origin.At("server"), Clusters: []string{cluster.Name},
				Message: fmt.Sprintf("%s has the same server as %s, so Argo CD would take them for one cluster", cluster.Name, servers[address].Name),
				Notes:   []model.Note{{Message: "the other", Position: servers[address].Origin.At("server")}},
			})
		default:
			servers[address] = cluster
			sound = append(sound, cluster)
		}
	}
	return sound
}

func (l *loader) readCluster(name string, addons []string) *Cluster {
	if slices.Contains(l.unreadClusters, name) {
		return nil
	}
	var spec clusterSpec
	plain, ok := l.read(shapes().cluster, &spec, scope{}, "clusters", name)
	origin := l.origin(scope{}, "clusters", name)
	for _, addon := range manifest.Keys(plain, "addons") {
		if !slices.Contains(addons, addon) {
			l.failUnknown(origin.At("addons", addon), "addon", addon, addons)
		}
	}
	version, err := kube.ParseVersion(spec.Kubernetes)
	if ok && err != nil {
		l.fail(origin.At("kubernetes"), "", "%v", err)
	}
	if !ok || err != nil {
		return nil
	}
	cluster := &Cluster{
		Cluster: model.Cluster{
			Name: name, Hub: cmp.Or(spec.Hub, name), Server: strings.TrimRight(spec.Server, "/"),
			Kubernetes: version.String(), Labels: spec.Labels, Origin: origin,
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
func (l *loader) checkAddress(cluster *Cluster) bool {
	reject := func(field, hint, format string) bool {
		return l.reject(scope{}, model.Path{"clusters", cluster.Name, field}, hint, format, cluster.Name)
	}
	isHub := cluster.Hub == cluster.Name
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
