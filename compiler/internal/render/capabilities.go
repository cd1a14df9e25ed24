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

// apiSet is the APIs that one addon, or the cluster itself, adds.
type apiSet struct {
	crds []*kube.CRD
	apis []string
	key  model.Digest
}

func (r *Renderer) apiSetOf(resources []model.Resource, apis []string) apiSet {
	result := apiSet{apis: apis}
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

func (r *Renderer) apiSetsOf(addons []*Addon, table *kinds.Table) []apiSet {
	apiSets := make([]apiSet, len(addons))
	for i, addon := range addons {
		apiSets[i] = r.apiSetOf(addon.Output.Resources, addon.APIs)
		if len(apiSets[i].crds) == 0 {
			continue
		}
		// A patch may delete a CRD. Its target may not exist until the second pass.
		lenient := slices.Clone(addon.Patches)
		for _, transform := range addon.Transforms {
			for _, each := range transform.Patches {
				lenient = append(lenient, each.Patch)
			}
		}
		if len(lenient) == 0 {
			continue
		}
		for j := range lenient {
			lenient[j].Optional = true
		}
		if patched, err := r.patch(addon.Output.Resources, addon.Namespace, lenient, table); err == nil {
			apiSets[i] = r.apiSetOf(patched, addon.APIs)
		}
	}
	return apiSets
}

// capabilitiesOf returns what a chart sees. Clusters that are alike share the list.
func (r *Renderer) capabilitiesOf(version kube.Version, apiSets ...apiSet) helm.Capabilities {
	parts := []any{version.Release()}
	for _, each := range apiSets {
		if len(each.crds)+len(each.apis) > 0 {
			parts = append(parts, each.key)
		}
	}
	apis := r.capabilities.Get(memo.Key(parts...), func() []string {
		apis := slices.Clone(kube.BuiltinAPIs(version))
		for _, each := range apiSets {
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
