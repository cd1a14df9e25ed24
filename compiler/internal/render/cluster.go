package render

import (
	"context"
	"errors"
	"slices"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/internal/render/transform"
	"github.com/garboard/garboard/compiler/internal/validate/kinds"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/parallel"
)

// ClusterOutput is what a cluster's addons render.
type ClusterOutput struct {
	*fleet.Evaluation
	// Rendered has one entry for each enabled addon.
	Rendered []*Addon
	Kinds    *kinds.Table
	// OwnCRDs are the cluster's own crds, and Err is a fault in them.
	OwnCRDs []model.Resource
	Err     error

	version kube.Version
}

// Addon is an addon as rendered for one cluster. With Err, it has no objects.
type Addon struct {
	*fleet.Addon
	Output          Output
	Transformations []model.Transformation
	// EffectivePatches holds the IDs of the transforms' patches that have changed an object.
	EffectivePatches []string
	Err              error
}

// Complete reports whether everything that the cluster gets is known.
func (c *ClusterOutput) Complete() bool {
	hasFailed := func(addon *Addon) bool { return addon.Err != nil }
	return !c.Partial && c.Err == nil && !slices.ContainsFunc(c.Rendered, hasFailed)
}

// Cluster renders a cluster's addons twice: first with the cluster's own APIs, then
// with those that the other addons provide. It returns nil when ctx ends.
func (r *Renderer) Cluster(ctx context.Context, evaluation *fleet.Evaluation) *ClusterOutput {
	cluster := &ClusterOutput{Evaluation: evaluation}
	cluster.version, _ = kube.ParseVersion(evaluation.Kubernetes)
	cluster.OwnCRDs, cluster.Err = r.readCRDs(ctx, evaluation.CRDs)

	own := r.apiSetOf(cluster.OwnCRDs, evaluation.APIs)
	capabilities := slices.Repeat([]helm.Capabilities{r.capabilitiesOf(cluster.version, own)}, len(evaluation.Enabled))
	cluster.Rendered = r.renderAll(ctx, evaluation.Enabled, capabilities)
	if ctx.Err() != nil {
		return nil
	}

	apiSets := r.apiSetsOf(cluster.Rendered, r.kindsOf(cluster))
	for i := range capabilities {
		others := slices.Concat([]apiSet{own}, apiSets[:i], apiSets[i+1:])
		capabilities[i] = r.capabilitiesOf(cluster.version, others...)
	}
	cluster.Rendered = r.renderAll(ctx, evaluation.Enabled, capabilities)
	if ctx.Err() != nil {
		return nil
	}

	table := r.kindsOf(cluster)
	for i, addon := range cluster.Rendered {
		r.finish(ctx, addon, capabilities[i], table)
	}
	// Patches may have changed the CRDs.
	cluster.Kinds = r.kindsOf(cluster)
	return cluster
}

func (r *Renderer) readCRDs(ctx context.Context, entries []fleet.Manifests) ([]model.Resource, error) {
	var crds []model.Resource
	var failures error
	for _, entry := range entries {
		output, err := r.readManifests(ctx, entry)
		if err == nil && len(r.apiSetOf(output.Resources, nil).crds) == 0 {
			err = &diag.Finding{Message: entry.Path + " holds no CustomResourceDefinition", At: entry.Origin.At()}
		}
		crds = append(crds, output.Resources...)
		failures = errors.Join(failures, err)
	}
	return crds, failures
}

func (r *Renderer) renderAll(ctx context.Context, addons []*fleet.Addon, capabilities []helm.Capabilities) []*Addon {
	rendered := make([]*Addon, len(addons))
	parallel.Each(ctx, len(addons), func(i int) {
		output, err := r.renderSources(ctx, addons[i], variant{capabilities: capabilities[i]})
		rendered[i] = &Addon{Addon: addons[i], Output: output, Err: err}
	})
	return rendered
}

// kindsOf returns the kinds that a cluster has, with its addons as they are rendered so far.
func (r *Renderer) kindsOf(cluster *ClusterOutput) *kinds.Table {
	table := r.Kinds.NewTable(cluster.version)
	table.AddCRDs(cluster.OwnCRDs, "")
	for _, addon := range cluster.Rendered {
		table.AddCRDs(addon.Output.Resources, addon.Name)
	}
	table.AddAPIs(cluster.APIs, "")
	for _, addon := range cluster.Rendered {
		table.AddAPIs(addon.APIs, addon.Name)
	}
	return table
}

// finish settles an addon's namespaces, applies its patches and transforms, and looks for drift in the result.
func (r *Renderer) finish(ctx context.Context, addon *Addon, capabilities helm.Capabilities, table *kinds.Table) {
	if addon.Err == nil {
		var result transform.Result
		result, addon.Err = r.adjust(ctx, addon.Addon, addon.Output.Resources, table)
		addon.Output.Resources = result.Resources
		addon.Transformations = result.Changes
		addon.EffectivePatches = result.EffectivePatches
	}
	if addon.Err != nil {
		addon.Output.Resources = nil
		addon.Err = diag.Place(addon.Err, addon.Origin.At())
		return
	}
	addon.Output.FindDrifts(func(vary string) ([]model.Resource, error) {
		varied, err := r.renderSources(ctx, addon.Addon, variant{capabilities: capabilities, vary: vary})
		if err != nil {
			return nil, err
		}
		result, err := r.adjust(ctx, addon.Addon, varied.Resources, table)
		return result.Resources, err
	})
}
