package render

import (
	"context"
	"errors"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/internal/render/kustomize"
	"github.com/garboard/garboard/compiler/internal/validate/kinds"
	"github.com/garboard/garboard/compiler/model"
)

// gather renders all the sources of an addon, before namespaces and patches.
func (r *Renderer) gather(ctx context.Context, addon *fleet.Addon, cluster helm.Capabilities, vary string) (Output, error) {
	var output Output
	var failures []error
	add := func(part Output, err error) {
		output.Add(part)
		failures = append(failures, err)
	}
	if addon.Helm != nil {
		add(r.addonChart(ctx, addon, cluster, vary))
	}
	if addon.Kustomize != "" {
		request := kustomize.Request{Space: r.Space, Dir: addon.Kustomize, Capabilities: cluster, Vary: vary}
		add(r.Kustomization(ctx, request, addon.Origin.At("kustomize")))
	}
	for _, entry := range addon.Manifests {
		add(r.plainFiles(ctx, entry))
	}
	add(Output{Resources: addon.Resources}, nil)
	return output, errors.Join(failures...)
}

func (r *Renderer) addonChart(ctx context.Context, addon *fleet.Addon, cluster helm.Capabilities, vary string) (Output, error) {
	chart := addon.Helm
	request := ChartRequest{
		Ref:     helm.Ref{Space: r.Space, Path: chart.Chart},
		Release: helm.Release{Name: chart.Release, Namespace: addon.Namespace, Capabilities: cluster, SkipCRDs: chart.SkipCRDs, Vary: vary},
		Values:  chart.Values, At: addon.Origin.At("helm", "chart"),
	}
	switch {
	case chart.Repo != "":
		request.Ref, request.VersionAt = helm.Ref{Repo: chart.Repo, Name: chart.Chart, Version: chart.Version}, chart.VersionOrigin.At()
	case chart.Git != "":
		space, err := r.Sources.Git(ctx, chart.Git, chart.Version)
		if err != nil {
			return Output{}, diag.Place(err, chart.VersionOrigin.At())
		}
		request.Ref.Space = space
	}
	return r.Chart(ctx, request)
}

// finish settles namespaces and applies the addon's patches.
func (r *Renderer) finish(addon *fleet.Addon, resources []model.Resource, table *kinds.Table) ([]model.Resource, error) {
	resources, err := r.Settle(resources, addon.Namespace, table)
	if err != nil || len(addon.Patches) == 0 {
		return resources, err
	}
	patches := make([]kustomize.Patch, len(addon.Patches))
	for i, patch := range addon.Patches {
		patches[i] = kustomize.Patch{Target: (*kustomize.Target)(patch.Target), Text: patch.Text, Optional: patch.Optional, Origin: patch.Origin}
		patches[i].Origin.Position = patch.Origin.At()
	}
	if resources, err = r.kustomize.Patch(resources, patches); err != nil {
		return nil, err
	}
	return r.Settle(resources, addon.Namespace, table)
}
