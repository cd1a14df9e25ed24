package render

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/internal/validate/kinds"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/memo"
	"github.com/garboard/garboard/internal/parallel"
)

// Cluster is a cluster with its addons rendered.
type Cluster struct {
	*fleet.Cluster
	// Rendered has one entry for each enabled addon.
	Rendered []*Addon
	Kinds    *kinds.Table
	// Err is a fault in the cluster's own crds.
	Err error
}

// Addon is an addon as rendered for one cluster. With Err, it has no objects.
type Addon struct {
	*fleet.Addon
	Output Output
	Err    error
}

// Complete reports whether everything that the cluster gets is known.
func (c *Cluster) Complete() bool {
	return !c.Partial && c.Err == nil && !slices.ContainsFunc(c.Rendered, func(addon *Addon) bool { return addon.Err != nil })
}

// Cluster renders a cluster's addons twice: first with the cluster's own APIs,
// then with those that the other addons turned out to bring.
func (r *Renderer) Cluster(ctx context.Context, spec *fleet.Cluster) *Cluster {
	version, _ := kube.ParseVersion(spec.Kubernetes)
	cluster := &Cluster{Cluster: spec, Rendered: make([]*Addon, len(spec.Enabled))}
	var ownCRDs []model.Resource
	for _, entry := range spec.CRDs {
		output, err := r.plainFiles(ctx, entry)
		if err == nil && len(r.offerOf(output.Resources, nil).crds) == 0 {
			err = &diag.Finding{Message: entry.Path + " holds no CustomResourceDefinition", At: entry.Origin.At()}
		}
		ownCRDs, cluster.Err = append(ownCRDs, output.Resources...), errors.Join(cluster.Err, err)
	}
	tabulate := func() *kinds.Table {
		table := r.Kinds.NewTable(version)
		table.AddCRDs(ownCRDs, "")
		for _, addon := range cluster.Rendered {
			table.AddCRDs(addon.Output.Resources, addon.Name)
		}
		table.AddAPIs(spec.APIs, "")
		for _, addon := range cluster.Rendered {
			table.AddAPIs(addon.APIs, addon.Name)
		}
		return table
	}
	own := r.offerOf(ownCRDs, spec.APIs)
	seen := slices.Repeat([]helm.Capabilities{r.capabilitiesOf(version, own)}, len(spec.Enabled))
	pass := func() {
		parallel.Each(ctx, len(spec.Enabled), func(i int) {
			addon := &Addon{Addon: spec.Enabled[i]}
			addon.Output, addon.Err = r.gather(ctx, addon.Addon, seen[i], "")
			cluster.Rendered[i] = addon
		})
	}

	if pass(); ctx.Err() != nil {
		return nil
	}
	offers := r.offersOf(cluster.Rendered, tabulate())
	for i := range seen {
		seen[i] = r.capabilitiesOf(version, slices.Concat([]offer{own}, offers[:i], offers[i+1:])...)
	}
	if pass(); ctx.Err() != nil {
		return nil
	}
	table := tabulate()
	for i, addon := range cluster.Rendered {
		r.complete(ctx, addon, seen[i], table)
	}
	cluster.Kinds = tabulate()
	return cluster
}

func (r *Renderer) complete(ctx context.Context, addon *Addon, seen helm.Capabilities, table *kinds.Table) {
	if addon.Err == nil {
		addon.Output.Resources, addon.Err = r.finish(addon.Addon, addon.Output.Resources, table)
	}
	if addon.Err != nil {
		addon.Output.Resources, addon.Err = nil, diag.Place(addon.Err, addon.Origin.At())
		return
	}
	addon.Output.FindDrifts(func(vary string) ([]model.Resource, error) {
		varied, err := r.gather(ctx, addon.Addon, seen, vary)
		if err != nil {
			return nil, err
		}
		return r.finish(addon.Addon, varied.Resources, table)
	})
}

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
			result.crds, parts = append(result.crds, crd), append(parts, resource.Digest)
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
	return helm.Capabilities{Kubernetes: version.String(), APIs: r.capabilities.Get(memo.Key(parts...), func() []string {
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
	})}
}
