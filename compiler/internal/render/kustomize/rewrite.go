package kustomize

import (
	"cmp"
	"context"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
)

// rewrite replaces every field that the library would load with a name in the tree.
//
//nolint:staticcheck // kustomizations still use the deprecated fields
func (g *gatherer) rewrite(ctx context.Context, l *layer, k *types.Kustomization) {
	each := func(field string, entries []string, gather func(context.Context, *layer, string, site) string) {
		for i, entry := range entries {
			entries[i] = gather(ctx, l, entry, l.site(field, i))
		}
	}
	each("resources", k.Resources, g.resource)
	each("bases", k.Bases, g.resource)
	each("components", k.Components, g.component)
	each("crds", k.Crds, g.yamlFile)
	each("configurations", k.Configurations, g.yamlFile)
	if schema, ok := k.OpenAPI["path"]; ok {
		k.OpenAPI["path"] = g.yamlFile(ctx, l, schema, l.at.field("openapi", "path"))
	}

	for i := range k.ConfigMapGenerator {
		g.generator(ctx, l, "ConfigMap", &k.ConfigMapGenerator[i].GeneratorArgs, l.site("configMapGenerator", i))
	}
	for i := range k.SecretGenerator {
		g.generator(ctx, l, "Secret", &k.SecretGenerator[i].GeneratorArgs, l.site("secretGenerator", i))
	}

	for i, patch := range k.PatchesStrategicMerge {
		name := g.inlineOrFile(ctx, l, string(patch), l.site("patchesStrategicMerge", i))
		k.PatchesStrategicMerge[i] = types.PatchStrategicMerge(name)
	}
	g.patchFiles(ctx, l, "patches", k.Patches)
	g.patchFiles(ctx, l, "patchesJson6902", k.PatchesJson6902)
	for i, replacement := range k.Replacements {
		if replacement.Path != "" {
			k.Replacements[i].Path = g.yamlFile(ctx, l, replacement.Path, l.site("replacements", i))
		}
	}

	// FixKustomization moves the charts of the old field into helmCharts.
	chartsField := "helmCharts"
	if len(k.HelmCharts) == 0 {
		chartsField = "helmChartInflationGenerator"
	}
	k.FixKustomization()
	globals := cmp.Or(k.HelmGlobals, &types.HelmGlobals{})
	for i, chart := range k.HelmCharts {
		chart.Namespace = cmp.Or(chart.Namespace, l.namespace)
		k.Resources = append(k.Resources, g.chart(ctx, l, chartEntry{*globals, chart}, l.site(chartsField, i)))
	}
	k.HelmCharts = nil

	g.plugins(ctx, l, k, "generators", k.Generators)
	g.plugins(ctx, l, k, "transformers", k.Transformers)
	g.plugins(ctx, l, k, "validators", k.Validators)

	if len(k.CommonLabels) > 0 {
		k.Labels = append(k.Labels, types.Label{Pairs: k.CommonLabels, IncludeSelectors: true})
	}
	k.CommonLabels = nil
	if l.parent == nil {
		replaceManagedBy(k)
	}
	// The library refuses a kustomization with no field, and encoding drops `resources: []`.
	k.MetaData = cmp.Or(k.MetaData, &types.ObjectMeta{Name: l.name})
}

// programVersion is that of the kustomize program which has the same library.
const programVersion = "v5.8.1"

// replaceManagedBy spells out buildMetadata's label. The library would put garboard's version in it, or "(devel)".
func replaceManagedBy(k *types.Kustomization) {
	if i := slices.Index(k.BuildMetadata, types.ManagedByLabelOption); i >= 0 {
		k.BuildMetadata = slices.Delete(k.BuildMetadata, i, i+1)
		pairs := map[string]string{konfig.ManagedbyLabelKey: "kustomize-" + programVersion}
		k.Labels = append(k.Labels, types.Label{Pairs: pairs})
	}
}

func (g *gatherer) patchFiles(ctx context.Context, l *layer, field string, patches []types.Patch) {
	for i, patch := range patches {
		if patch.Path != "" {
			patches[i].Path = g.yamlFile(ctx, l, patch.Path, l.site(field, i).field("path"))
		}
		g.checkInline(patch.Patch, l.site(field, i))
	}
}

func (g *gatherer) generator(ctx context.Context, l *layer, kind string, args *types.GeneratorArgs, at site) {
	g.expect(kind, args.Name, at.origin)
	gatherFile, gatherEnv := g.gatherersFor(kind)
	for i, entry := range args.FileSources {
		args.FileSources[i] = gatherFile(ctx, l, entry, at.item("files", i))
	}
	for i, entry := range args.EnvSources {
		args.EnvSources[i] = gatherEnv(ctx, l, entry, at.item("envs", i))
	}
	if args.EnvSource != "" {
		args.EnvSource = gatherEnv(ctx, l, args.EnvSource, at.field("env"))
	}
}
