package handwritten

import (
	"slices"

	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/internal/validate/kinds"
	"github.com/garboard/garboard/internal/kube"
)

// offers holds the APIs that CRDs add to each cluster, by the name of the Application that deploys them.
type offers map[string]map[string][]string

func (o offers) add(cluster string, n *node, reader *kinds.Reader) (changed bool) {
	var apis []string
	for _, resource := range n.output.Resources {
		if crd := reader.CRD(resource.Object); crd != nil {
			for _, version := range crd.Versions {
				apis = append(apis, crd.Group+"/"+version, crd.Group+"/"+version+"/"+crd.Kind)
			}
		}
	}
	if len(apis) == 0 || o[cluster][n.Name] != nil {
		return false
	}
	if o[cluster] == nil {
		o[cluster] = map[string][]string{}
	}
	o[cluster][n.Name] = apis
	return true
}

// from returns what the other Applications on a cluster add.
func (o offers) from(cluster, except string) (apis []string) {
	for name, offered := range o[cluster] {
		if name != except {
			apis = append(apis, offered...)
		}
	}
	return apis
}

// commonAPIs are those that charts insist on, and that a cluster often has from elsewhere.
func commonAPIs() []string {
	return []string{
		"monitoring.coreos.com/v1", "monitoring.coreos.com/v1/ServiceMonitor", "monitoring.coreos.com/v1/PodMonitor", "monitoring.coreos.com/v1/PrometheusRule",
		"cert-manager.io/v1", "cert-manager.io/v1/Certificate", "gateway.networking.k8s.io/v1", "gateway.networking.k8s.io/v1/HTTPRoute",
	}
}

// capabilities returns what a chart sees on a cluster with some APIs besides the built-in ones.
func (r *reader) capabilities(added []string) helm.Capabilities {
	apis := slices.Concat(kube.BuiltinAPIs(r.Kubernetes), added)
	slices.Sort(apis)
	return helm.Capabilities{
		Kubernetes: r.Kubernetes.OrNewest().String(),
		Assumed:    r.Kubernetes == kube.Version{},
		APIs:       slices.Compact(apis),
	}
}
