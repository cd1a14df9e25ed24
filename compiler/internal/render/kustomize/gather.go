package kustomize

import (
	"cmp"
	"context"
	"path"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// maxLayers is the limit on the kustomizations of one build, each counted as often as it is included.
const maxLayers = 1000

// gatherer collects the inputs of one build. It notes a fault and carries on,
// so that one run reports them all.
type gatherer struct {
	*Builder
	request Request

	tree tree
	// parts holds what each name in the tree stands for: see nameOf.
	parts  []part
	layers int
	origins

	remotes     []model.Source
	impurities  []helm.Impurity
	uses        []helm.Use
	usesCluster bool
	faults      []error
}

// part is a file or, with layer set, a folder of the tree.
type part struct {
	// written is the reference as it stands at entry.
	written string
	entry   site
	parent  *layer
	layer   *layer
	// objects is set for a file of resources.
	objects *file
}

// layer is one visit to a kustomization, with a folder of its own in the tree.
type layer struct {
	folder
	name   string
	parent *layer
	at     site
	// written is the kustomization as decoded, and body what the library is given.
	written, body map[string]any
	// namespace is the nearest one set here or above, which helmCharts inherit.
	namespace string
}

const namePrefix = "garboard-part-"

func (g *gatherer) nameOf(p part) string {
	g.parts = append(g.parts, p)
	return namePrefix + strconv.Itoa(len(g.parts)-1)
}

// add puts a file into a layer's folder, and returns the reference to it.
func (g *gatherer) add(p part, data []byte) string {
	name := g.nameOf(p)
	g.tree["/"+p.parent.name+"/"+name] = data
	return name
}

func (l *layer) path() string { return "/" + l.name + "/" + kustomizationFile }

func isKustomization(name string) bool { return path.Base(name) == kustomizationFile }

func (g *gatherer) fail(err error) { g.faults = append(g.faults, err) }

// kustomization gathers a folder that entry refers to. It returns nil after a fault.
func (g *gatherer) kustomization(ctx context.Context, in folder, parent *layer, entry site) *layer {
	if g.layers++; g.layers > maxLayers {
		if g.layers == maxLayers+1 {
			g.fail(entry.fault("", "the build includes more than the limit of %d kustomizations", maxLayers))
		}
		return nil
	}
	for above := parent; above != nil; above = above.parent {
		if above.space == in.space && within(path.Join(in.space.Base(), above.dir), path.Join(in.space.Base(), in.dir)) {
			g.fail(entry.fault("a base cannot be, or contain, a folder that includes it", "%s leads back to %s, which makes a cycle", in.dir, above.dir))
			return nil
		}
	}
	l := &layer{folder: in, parent: parent}
	k, err := l.read(entry)
	if err == nil && parent == nil {
		err = g.request.Edits.apply(k, in)
	}
	if err != nil {
		g.fail(err)
		return nil
	}
	g.noteEditor(l.at.file)
	l.name = g.nameOf(part{written: in.dir, entry: entry, parent: parent, layer: l})
	if l.namespace = k.Namespace; parent != nil {
		l.namespace = cmp.Or(k.Namespace, parent.namespace)
	}
	g.rewrite(ctx, l, k)
	if l.body, err = manifest.Plain(k); err != nil {
		g.fail(l.at.place(err))
		return nil
	}
	g.tree[l.path()] = manifest.Encode(l.body)
	return l
}

// within reports whether name is dir or lies below it. Both are clean.
func within(name, dir string) bool {
	if dir == "." {
		return name != ".." && !strings.HasPrefix(name, "../")
	}
	return name == dir || strings.HasPrefix(name, dir+"/")
}

// site returns a field of the kustomization, or the zero site for one that came from Request.Edits.
func (l *layer) site(field string, index int) site {
	at := l.at.field(field)
	if index >= 0 {
		at = l.at.item(field, index)
	}
	if l.parent == nil && manifest.Get(l.written, at.path...) == nil {
		return site{}
	}
	return at
}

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
		k.PatchesStrategicMerge[i] = types.PatchStrategicMerge(g.inlineOrFile(ctx, l, string(patch), l.site("patchesStrategicMerge", i)))
	}
	g.patchFiles(ctx, l, "patches", k.Patches)
	g.patchFiles(ctx, l, "patchesJson6902", k.PatchesJson6902)
	for i, replacement := range k.Replacements {
		if replacement.Path != "" {
			k.Replacements[i].Path = g.yamlFile(ctx, l, replacement.Path, l.site("replacements", i))
		}
	}
	chartsField := "helmCharts"
	if len(k.HelmCharts) == 0 {
		chartsField = "helmChartInflationGenerator"
	}
	k.FixKustomization()
	for i, chart := range k.HelmCharts {
		chart.Namespace = cmp.Or(chart.Namespace, l.namespace)
		k.Resources = append(k.Resources, g.chart(ctx, l, *cmp.Or(k.HelmGlobals, &types.HelmGlobals{}), chart, l.site(chartsField, i)))
	}
	k.HelmCharts = nil
	g.plugins(ctx, l, k, "generators", k.Generators)
	g.plugins(ctx, l, k, "transformers", k.Transformers)
	g.plugins(ctx, l, k, "validators", k.Validators)
	if len(k.CommonLabels) > 0 {
		k.Labels = append(k.Labels, types.Label{Pairs: k.CommonLabels, IncludeSelectors: true})
	}
	// The library refuses a kustomization with no field, and encoding drops `resources: []`.
	k.CommonLabels, k.MetaData = nil, cmp.Or(k.MetaData, &types.ObjectMeta{Name: l.name})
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
	for i, entry := range args.FileSources {
		args.FileSources[i] = g.keyedFile(ctx, l, entry, at.item("files", i))
	}
	for i, entry := range args.EnvSources {
		args.EnvSources[i] = g.plainFile(ctx, l, entry, at.item("envs", i))
	}
	if args.EnvSource != "" {
		args.EnvSource = g.plainFile(ctx, l, args.EnvSource, at.field("env"))
	}
}
