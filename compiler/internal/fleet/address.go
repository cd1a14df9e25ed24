package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/secret"
)

// checkAddress checks how the hub finds and authenticates to a cluster.
func (l *loader) checkAddress(cluster *ClusterSpec) bool {
	reject := func(field, hint, format string) bool {
		return l.reject(scope{}, model.Path{"clusters", cluster.Name, field}, hint, format, cluster.Name)
	}
	isHub := cluster.IsHub()
	if isHub {
		cluster.Server = cmp.Or(cluster.Server, argo.InClusterServer)
		if cluster.Server != argo.InClusterServer {
			const hint = `if another cluster's Argo CD deploys here, add hub: "<its name>"; if not, remove server`
			return reject("server", hint,
				"%s names no hub, so it runs its own Argo CD, which reaches it at "+argo.InClusterServer)
		}
	}
	register := cluster.Register
	if register == nil {
		return true
	}
	methods := 0
	for _, isSet := range []bool{register.AWS != nil, register.Exec != nil, register.ExternalSecret != nil} {
		if isSet {
			methods++
		}
	}
	switch {
	case isHub && methods > 0:
		const hint = "write register: {}"
		return reject("register", hint, "%s is a hub, which reaches itself with its own service account")
	case !isHub && methods != 1:
		return reject("register", "", "%s must be registered with exactly one of aws, exec and externalSecret")
	case register.Exec != nil && passesCredential(register.Exec.Args):
		const hint = "let the command fetch it, or use externalSecret"
		return reject("register", hint, "the command that registers %s is given a credential, which would be committed")
	case cluster.Server == "":
		return reject("register", `add server: "https://..."`, "%s cannot be registered without a server")
	}
	return true
}

// passesCredential reports whether a flag with a credential's name has a literal value,
// as opposed to a variable, a path or another flag.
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

// checkHub checks that a cluster's hub exists and is a hub. clusters[i] is the cluster names[i], or nil if faulty.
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
