package handwritten

import (
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/internal/validate/kinds"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
)

// crdAPIs holds the APIs that CRDs add, by cluster and then by the Application that deploys them.
type crdAPIs map[string]map[string][]string

func (c crdAPIs) add(cluster string, n *node, reader *kinds.Reader) (changed bool) {
	var apis []string
	for _, resource := range n.output.Resources {
		if crd := reader.CRD(resource.Object); crd != nil {
			for _, version := range crd.Versions {
				apis = append(apis, crd.Group+"/"+version, crd.Group+"/"+version+"/"+crd.Kind)
			}
		}
	}
	if len(apis) == 0 || c[cluster][n.Name] != nil {
		return false
	}
	if c[cluster] == nil {
		c[cluster] = map[string][]string{}
	}
	c[cluster][n.Name] = apis
	return true
}

// fromOthers returns what the other Applications on a cluster add.
func (c crdAPIs) fromOthers(cluster, except string) (apis []string) {
	for name, added := range c[cluster] {
		if name != except {
			apis = append(apis, added...)
		}
	}
	return apis
}

// usedAPIs holds, by cluster, the custom APIs that objects have. A cluster on which those sync must serve them.
type usedAPIs map[string][]string

func (u usedAPIs) add(cluster string, n *node) (changed bool) {
	asked := askedAPIs(n.output.Charts)
	for _, resource := range n.output.Resources {
		kind := resource.APIVersion + "/" + resource.Kind
		if !kube.BuiltinGroup(resource.Group()) && !slices.Contains(u[cluster], kind) && !isFallback(resource, asked) {
			u[cluster] = append(u[cluster], resource.APIVersion, kind)
			changed = true
		}
	}
	return changed
}

// isFallback reports whether a chart may have given an object its version only because it was denied another.
func isFallback(resource model.Resource, asked map[string]bool) bool {
	for api, isThere := range asked {
		isOtherVersion := strings.HasPrefix(api, resource.Group()+"/") &&
			!strings.HasPrefix(api+"/", resource.APIVersion+"/")
		if isOtherVersion && !isThere {
			return true
		}
	}
	return false
}

// addedAPIs returns those that an Application's charts see besides the built-in ones.
func (r *reader) addedAPIs(application *node) []string {
	cluster := r.destinationOf(application)
	apis := append(r.crdAPIs.fromOthers(cluster, application.Name), r.usedAPIs[cluster]...)
	if r.AssumeUsedAPIs {
		apis = append(apis, r.crdAPIs[cluster][application.Name]...) // one that runs has made its own CRDs
	}
	return apis
}

// askedAPIs returns the custom APIs that some charts asked for, each with the answer.
func askedAPIs(charts []helm.Use) map[string]bool {
	asked := map[string]bool{}
	for _, chart := range charts {
		for api, answer := range chart.AskedAPIs {
			if group, _, hasGroup := strings.Cut(api, "/"); hasGroup && group != "v1" && !kube.BuiltinGroup(group) {
				asked[api] = answer
			}
		}
	}
	return asked
}

// commonAPIs are those that charts often require, and that a cluster often has from elsewhere.
func commonAPIs() []string {
	return []string{
		"monitoring.coreos.com/v1",
		"monitoring.coreos.com/v1/ServiceMonitor",
		"monitoring.coreos.com/v1/PodMonitor",
		"monitoring.coreos.com/v1/PrometheusRule",
		"cert-manager.io/v1",
		"cert-manager.io/v1/Certificate",
		"gateway.networking.k8s.io/v1",
		"gateway.networking.k8s.io/v1/HTTPRoute",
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
