package rules

import (
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
)

var insecureCluster = rule{
	id: "insecure-cluster", severity: model.Error,
	summary: "TLS checks off, plain HTTP, or a loopback address that the hub cannot reach",
	doc: "The hub sends its credentials to that address. For kind, a kubeconfig's `127.0.0.1` is Argo CD's own pod; " +
		"use `https://<name>-control-plane:6443` on the shared Docker network.",
	run: func(p *Pass) {
		generated := map[*model.Object]bool{}
		if p.Fleet != nil {
			for _, cluster := range p.Fleet.Clusters {
				generated[cluster.Registration] = true
				if problem, hint := checkServer(cluster.Server); problem != "" {
					p.collector.Report(model.Diagnostic{
						Rule: p.rule, Position: cluster.Origin.At("server"), Clusters: []string{cluster.Name}, Hint: hint,
						Message: fmt.Sprintf("cluster %s %s", cluster.Name, problem),
					})
				}
			}
		}
		p.eachObject(func(object *model.Object) []finding {
			if generated[object] || !argo.IsSecret(object) || object.Labels[argo.SecretTypeLabel] != "cluster" {
				return nil
			}
			return checkClusterSecret(object)
		})
		for _, app := range p.Apps {
			if problem, hint := checkServer(app.Destination.Server); problem != "" && !app.generated() && !app.On.HasSecret {
				p.reportApp(app, finding{path: model.Path{"spec", "destination", "server"}, message: "the destination " + problem, hint: hint})
			}
		}
	},
}

func checkServer(server string) (problem, hint string) {
	address, err := url.Parse(server)
	if err != nil {
		return "", ""
	}
	host := strings.ToLower(address.Hostname())
	ip, _ := netip.ParseAddr(host)
	switch {
	case ip.IsLoopback() || ip.IsUnspecified() || host == "localhost" || strings.HasSuffix(host, ".localhost"):
		return "is at " + host + ", which inside Argo CD's pod is that pod itself", "give the address at which the hub reaches it"
	case address.Scheme == "http":
		return "is reached over plain HTTP, so the hub's credentials would travel in the clear", "use https://"
	}
	return "", ""
}

func checkClusterSecret(object *model.Object) (found []finding) {
	data := argo.SecretData(object)
	if problem, hint := checkServer(data["server"].Value); problem != "" {
		found = append(found, finding{path: data["server"].Path, message: fmt.Sprintf("the cluster of %s %s", object, problem), hint: hint})
	}
	if config, _ := manifest.Decode(manifest.Document{Text: []byte(data["config"].Value)}); manifest.Get(config, "tlsClientConfig", "insecure") == true {
		found = append(found, finding{
			path: data["config"].Path, hint: `set "insecure": false, and give the cluster's CA as "caData"`,
			message: fmt.Sprintf("%s turns TLS checks off, so anyone on the path can pose as the cluster", object),
		})
	}
	return found
}
