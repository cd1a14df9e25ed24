package render

import (
	"path"
	"slices"

	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/internal/validate/kinds"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/memo"
)

// offer is the APIs that one addon, or the cluster itself, adds.
type offer struct {
	crds []*kube.CRD
	apis []string
	key  model.Digest
}

func (r *Renderer) offerOf(resources []model.Resource, apis []string) offer {
	result := offer{apis: apis}
	parts := []any{apis}
	for _, resource := range resources {
		if crd := r.Kinds.CRD(resource.Object); crd != nil {
			result.crds = append(result.crds, crd)
			parts = append(parts, resource.Digest)
		}
	}
	result.key = memo.Key(parts...)
	return result
}

func (r *Renderer) offersOf(addons []*Addon, table *kinds.Table) []offer {
	offers := make([]offer, len(addons))
	for i, addon := range addons {
		offers[i] = r.offerOf(addon.Output.Resources, addon.APIs)
		if len(offers[i].crds) == 0 || len(addon.Patches) == 0 {
			continue
		}
		// A patch may delete a CRD. Its target may not exist until the second pass.
		lenient := *addon.Addon
		lenient.Patches = slices.Clone(addon.Patches)
		for j := range lenient.Patches {
			lenient.Patches[j].Optional = true
		}
		if patched, err := r.finish(&lenient, addon.Output.Resources, table); err == nil {
			offers[i] = r.offerOf(patched, addon.APIs)
		}
	}
	return offers
}

// capabilitiesOf returns what a chart sees. Clusters that are alike share the list.
func (r *Renderer) capabilitiesOf(version kube.Version, offers ...offer) helm.Capabilities {
	parts := []any{version.Release()}
	for _, each := range offers {
		if len(each.crds)+len(each.apis) > 0 {
			parts = append(parts, each.key)
		}
	}
	apis := r.capabilities.Get(memo.Key(parts...), func() []string {
		apis := slices.Clone(kube.BuiltinAPIs(version))
		for _, each := range offers {
			for _, api := range each.apis {
				apis = append(apis, api, path.Dir(api))
			}
			for _, crd := range each.crds {
				for _, served := range crd.Versions {
					apis = append(apis, crd.Group+"/"+served, crd.Group+"/"+served+"/"+crd.Kind)
				}
			}
		}
		slices.Sort(apis)
		return slices.Compact(apis)
	})
	return helm.Capabilities{Kubernetes: version.String(), APIs: apis}
}
