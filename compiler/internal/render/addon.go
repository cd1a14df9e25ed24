package render

import (
	"context"
	"errors"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/internal/render/kustomize"
	"github.com/garboard/garboard/compiler/internal/render/transform"
	"github.com/garboard/garboard/compiler/internal/validate/kinds"
	"github.com/garboard/garboard/compiler/model"
)

// variant is what can differ between two renders of one addon.
type variant struct {
	capabilities helm.Capabilities
	// vary names a template call whose result is varied, to look for drift. It is usually empty.
	vary string
}

// renderSources renders all the sources of an addon, before namespaces and patches.
func (r *Renderer) renderSources(ctx context.Context, addon *fleet.Addon, with variant) (Output, error) {
	var output Output
	var failures []error
	add := func(part Output, err error) {
		output.Add(part)
		failures = append(failures, err)
	}
	if addon.Helm != nil {
		add(r.addonChart(ctx, addon, with))
	}
	if addon.Kustomize != "" {
		request := kustomize.Request{
			Space:        r.Space,
			Dir:          addon.Kustomize,
			Capabilities: with.capabilities,
			HelmVersion:  addon.HelmVersion,
			Vary:         with.vary,
		}
		add(r.Kustomization(ctx, request, addon.Origin.At("kustomize")))
	}
	for _, entry := range addon.Manifests {
		add(r.readManifests(ctx, entry))
	}
	add(Output{Resources: addon.Resources}, nil)
	return output, errors.Join(failures...)
}

func (r *Renderer) addonChart(ctx context.Context, addon *fleet.Addon, with variant) (Output, error) {
	chart := addon.Helm
	request := ChartRequest{
		Ref: helm.Ref{Space: r.Space, Path: chart.Chart},
		Release: helm.Release{
			Name:         chart.Release,
			Namespace:    addon.Namespace,
			Capabilities: with.capabilities,
			SkipCRDs:     chart.SkipCRDs,
			Vary:         with.vary,
		},
		Values: chart.Values,
		At:     addon.Origin.At("helm", "chart"),
	}
	switch {
	case chart.Repo != "":
		request.Ref = helm.Ref{Repo: chart.Repo, Name: chart.Chart, Version: chart.Version}
		request.VersionAt = chart.VersionOrigin.At()
	case chart.Git != "":
		space, err := r.Sources.Git(ctx, chart.Git, chart.Version)
		if err != nil {
			return Output{}, diag.Place(err, chart.VersionOrigin.At())
		}
		request.Ref.Space = space
	}
	request.Ref.HelmVersion = chart.HelmVersion
	return r.Chart(ctx, request)
}

// adjust sets the namespaces of an addon's resources, and applies its patches and then the fleet's transforms.
func (r *Renderer) adjust(
	ctx context.Context, addon *fleet.Addon, resources []model.Resource, table *kinds.Table,
) (transform.Result, error) {
	patch := func(resources []model.Resource, patches []fleet.Patch) ([]model.Resource, error) {
		return r.patch(resources, addon.Namespace, patches, table)
	}
	resources, err := patch(resources, addon.Patches)
	if err != nil {
		return transform.Result{}, err
	}
	return r.transformer.Apply(ctx, addon.Transforms, resources, patch)
}

// patch sets the namespaces of resources, and applies patches.
func (r *Renderer) patch(
	resources []model.Resource, namespace string, patches []fleet.Patch, table *kinds.Table,
) ([]model.Resource, error) {
	resources, err := r.Settle(resources, namespace, table)
	if err != nil || len(patches) == 0 {
		return resources, err
	}
	converted := make([]kustomize.Patch, len(patches))
	for i, patch := range patches {
		converted[i] = kustomize.Patch{
			Target:   (*kustomize.Target)(patch.Target),
			Text:     patch.Text,
			Optional: patch.Optional,
			Origin:   patch.Origin,
		}
		converted[i].Origin.Position = patch.Origin.At()
	}
	resources, err = r.kustomize.Patch(resources, converted)
	if err != nil {
		return nil, err
	}
	return r.Settle(resources, namespace, table)
}
