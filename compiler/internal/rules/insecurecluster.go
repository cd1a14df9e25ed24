package rules

import (
	"net/netip"
	"net/url"
	"strings"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

var insecureCluster = rule{
	id:       ruleid.InsecureCluster,
	severity: model.Error,
	summary:  "TLS checks off, plain HTTP, or a loopback address that the hub cannot reach",
	doc: "The hub sends its credentials to that address. For kind, a kubeconfig's `127.0.0.1` is Argo CD's own pod; " +
		"use `https://<name>-control-plane:6443` on the shared Docker network. " +
		"It warns of a cluster that is registered through AWS without `caData`, since EKS has a private CA.",
	object:  checkClusterSecret,
	cluster: checkAddresses,
}

// checkAddresses reports each address where it is written: with the cluster, or else in the Application.
func checkAddresses(p clusterPass) {
	if problem, hint := checkServer(p.Cluster.Address.Server); problem != "" && p.Cluster.Origin != nil {
		subject := deployment.Subject{
			Subject: diag.Subject{Clusters: []string{p.Cluster.Name}, NamesClusters: true},
			Origin:  *p.Cluster.Origin,
		}
		p.reportOn(subject, finding{
			path:    model.Path{"server"},
			message: sayf("cluster %s %s", p.Cluster.Name, problem),
			hint:    hint,
		})
	}
	for _, application := range p.Applications {
		if cluster := application.DestinationCluster; cluster.Origin != nil || cluster.HasSecret {
			continue
		}
		if problem, hint := checkServer(application.Destination.Server); problem != "" {
			p.reportApplication(application, finding{
				path:    model.Path{"spec", "destination", "server"},
				message: sayf("the destination %s", problem),
				hint:    hint,
			})
		}
	}
}

func checkServer(server string) (problem, hint string) {
	address, err := url.Parse(server)
	if err != nil {
		return "", ""
	}
	host := strings.ToLower(address.Hostname())
	ip, _ := netip.ParseAddr(host)
	switch {
	case ip.IsLoopback(), ip.IsUnspecified(), host == "localhost", strings.HasSuffix(host, ".localhost"):
		return "is at " + host + ", which inside Argo CD's pod is that pod itself",
			"give the address at which the hub reaches it"
	case address.Scheme == "http":
		return "is reached over plain HTTP, so the hub's credentials would travel in the clear", "use https://"
	}
	return "", ""
}

func isClusterSecret(object *model.Object) bool {
	return argo.IsSecret(object) && object.Labels[argo.SecretTypeLabel] == "cluster"
}

func checkClusterSecret(object *model.Object) []finding {
	if !isClusterSecret(object) {
		return nil
	}
	var found []finding
	data := argo.SecretData(object)
	if problem, hint := checkServer(data["server"].Value); problem != "" {
		found = append(found, finding{
			path:    data["server"].Path,
			message: sayf("the cluster of %s %s", object, problem),
			hint:    hint,
			// A generated Secret only repeats the address of its cluster.
			unless: func(item deployment.Item) bool { return item.Generated },
		})
	}
	config, _ := manifest.Decode(manifest.Document{Text: []byte(data["config"].Value)})
	if manifest.Get(config, "tlsClientConfig", "insecure") == true {
		found = append(found, finding{
			path:    data["config"].Path,
			message: sayf("%s turns TLS checks off, so anyone on the path can pose as the cluster", object),
			hint:    `set "insecure": false, and give the cluster's CA as "caData"`,
		})
	} else if lacksEKSAuthority(config) {
		found = append(found, finding{
			severity: model.Warning,
			path:     data["config"].Path,
			message:  sayf("%s signs in through AWS but has no caData, so the hub will not trust the cluster", object),
			hint: "EKS has a private CA; set caData to what this prints:  " +
				"aws eks describe-cluster --name NAME --query cluster.certificateAuthority.data",
		})
	}
	return found
}

func lacksEKSAuthority(config any) bool {
	return manifest.Map(config, "awsAuthConfig") != nil && manifest.String(config, "tlsClientConfig", "caData") == ""
}
