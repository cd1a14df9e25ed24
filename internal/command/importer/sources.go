package importer

import (
	"path"
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/command/cuetext"
	"github.com/garboard/garboard/internal/manifest"
)

func (w *addonWriter) addSources(body *block) {
	first := w.placements[0]
	if first.chart != nil {
		body.add("helm: " + w.helmBlock(first.recipe).String())
	}
	if first.kustomization != nil {
		body.add("kustomize: " + w.expression("overlay", w.overlayOf))
	}
	if manifests := w.manifestsOf(first); len(manifests) > 0 {
		body.field("manifests", manifests)
	}
}

// helmBlock takes from one recipe what all of the addon's placements have in common.
func (w *addonWriter) helmBlock(recipe recipe) block {
	var helm block
	chart := recipe.chart
	switch {
	case chart.URL == "":
		helm.field("chart", w.copiedPath(chart.Path))
	case chart.Chart == "":
		helm.field("git", chart.URL)
		helm.field("chart", chart.Path)
	case strings.Contains(chart.URL, "://"):
		helm.field("repo", chart.URL)
		helm.field("chart", chart.Chart)
	default:
		helm.field("repo", "oci://"+chart.URL)
		helm.field("chart", chart.Chart)
	}

	if chart.URL != "" {
		helm.field("version", w.usualValue("version", func(p *placement) string { return pinned(p.chart) }))
	}
	release := w.expression("release", func(p *placement) string { return p.chart.Release })
	if release != cuetext.Value(w.name) {
		helm.add("release: " + release)
	}
	if recipe.skipCRDs {
		helm.field("skipCrds", true)
	}
	values := w.commonLayer("values", func(p *placement) map[string]any { return p.values })
	if len(values) > 0 {
		helm.field("values", values)
	}
	return helm
}

// overlayOf returns the folder to build for a placement. It writes an overlay for a remote base, or for edits.
func (w *addonWriter) overlayOf(p *placement) string {
	source := p.kustomization
	if source.URL == "" && len(p.edits) == 0 {
		return w.copiedPath(source.Path)
	}
	folder := path.Join("addons", w.name, p.cluster.name)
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
	delete(fields, "components")
	for _, component := range manifest.Strings(p.edits, "components") {
		fields["components"] = append(manifest.List(fields, "components"), reference(component))
	}
	w.written[folder+"/kustomization.yaml"] = manifest.Encode(fields)
	return folder
}

func (w *addonWriter) manifestsOf(p *placement) (entries []any) {
	for _, directory := range p.directories {
		// The folder can stand for its files unless it holds other copied files, or hidden ones.
		whole := directory.URL == "" && !slices.ContainsFunc(w.files, func(file string) bool {
			inside, isBelow := below(directory.Path, file)
			return isBelow && (!slices.Contains(directory.Files, file) || strings.Contains("/"+inside, "/."))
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
