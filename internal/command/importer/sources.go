package importer

import (
	"path"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/dirs"
	"github.com/garboard/garboard/internal/manifest"
)

func (w *addonWriter) addSources() {
	first := w.placements[0]
	if first.chart != nil {
		w.addChart(first.recipe)
	}
	if first.kustomization != nil {
		w.entry.set(w.expression("overlay", w.overlayOf), "kustomize")
	}
	if manifests := w.manifestsOf(first); len(manifests) > 0 {
		w.entry.set(manifests, "manifests")
	}
	if len(first.objects) > 0 {
		w.addObjects()
	}
	if len(first.droppedKinds) > 0 {
		w.entry.set(deletionPatches(first.droppedKinds), "patches")
	}
}

// addChart takes from one recipe what all of the addon's placements have in common.
func (w *addonWriter) addChart(recipe recipe) {
	set := func(field string, value any) { w.entry.set(value, "helm", field) }
	chart := recipe.chart
	switch {
	case chart.URL == "":
		set("chart", w.copiedPath(chart.Path))
	case chart.Chart == "":
		set("git", chart.URL)
		set("chart", chart.Path)
	case strings.Contains(chart.URL, "://"):
		set("repo", chart.URL)
		set("chart", chart.Chart)
	default:
		set("repo", "oci://"+chart.URL)
		set("chart", chart.Chart)
	}

	if chart.URL != "" {
		set("version", w.usualValue(func(p *placement) string { return pinned(p.chart) }, "version"))
	}
	if release := w.expression("release", func(p *placement) string { return p.chart.Release }); release != w.name {
		set("release", release)
	}
	if recipe.skipCRDs {
		set("skipCrds", true)
	}
	w.addValuesFiles()
	w.addLayer(func(p *placement) map[string]any { return p.inlineValues() }, w.clusterVars, "helm", "values")
}

// overlayOf returns the folder to build for a placement. It writes an overlay for a remote base, or for edits.
func (w *addonWriter) overlayOf(p *placement) string {
	source := p.kustomization
	if source.URL == "" && len(p.edits) == 0 {
		return w.copiedPath(source.Path)
	}
	folder := path.Join("addons", w.name, p.cluster.name)
	_, isSame := commonValue(w.placements, func(p *placement) string {
		source := p.kustomization
		return style.Value([]any{source.URL, source.Path, pinned(source), p.edits})
	})
	if isSame && len(w.placements) > 1 {
		folder = path.Join("addons", w.name, "overlay")
	}
	reference := func(name string) string {
		name = path.Join(source.Path, name)
		if source.URL != "" {
			return strings.TrimSuffix(source.URL, "/") + "//" + name + "?ref=" + pinned(source)
		}
		return "../../../" + w.copiedPath(name)
	}
	fields := manifest.Merge(p.edits, map[string]any{
		"apiVersion": "kustomize.config.k8s.io/v1beta1",
		"kind":       "Kustomization",
		"resources":  []any{reference(".")},
	})
	// Only the outermost kustomization's buildMetadata counts.
	if len(p.Resources) > 0 && !slices.ContainsFunc(p.Resources, lacksKustomizeLabel) {
		fields["buildMetadata"] = []any{"managedByLabel"}
	}
	delete(fields, "components")
	for _, component := range manifest.Strings(p.edits, "components") {
		fields["components"] = append(manifest.List(fields, "components"), reference(component))
	}
	delete(fields, "patches")
	for _, patch := range manifest.List(p.edits, "patches") {
		if name := manifest.String(patch, "path"); name != "" && source.URL == "" {
			patch = manifest.With(manifest.Map(patch), reference(name), "path")
		}
		fields["patches"] = append(manifest.List(fields, "patches"), patch)
	}
	w.written[folder+"/kustomization.yaml"] = manifest.Encode(fields)
	return folder
}

func (w *addonWriter) manifestsOf(p *placement) (entries []any) {
	for _, directory := range p.directories {
		// The folder can stand for its files unless it holds other copied files, or hidden ones.
		whole := directory.URL == "" && !slices.ContainsFunc(w.files, func(file string) bool {
			isHidden := strings.Contains("/"+dirs.Trim(file, directory.Path), "/.")
			return dirs.Below(file, directory.Path) && (isHidden || !slices.Contains(directory.Files, file))
		})
		if whole && len(directory.Files) > 0 {
			entries = append(entries, w.copiedPath(directory.Path))
			continue
		}
		for _, file := range directory.Files {
			if directory.URL == "" {
				entries = append(entries, w.copiedPath(file))
			} else {
				entries = append(entries, map[string]any{"git": directory.URL, "ref": pinned(&directory), "path": file})
			}
		}
	}
	return entries
}

func lacksKustomizeLabel(resource model.Resource) bool {
	return !strings.HasPrefix(resource.Labels["app.kubernetes.io/managed-by"], "kustomize-v")
}
