package fleet

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

// addonBuilder gathers the layers of one addon on one cluster.
type addonBuilder struct {
	*loader
	where     scope
	addon     *Addon
	resources []model.Layer
	failed    bool
	// unsetKeys are those that the layers so far have taken back.
	unsetKeys []string
	// skippedOverride is set once an override that does not match has been passed over.
	skippedOverride bool
}

// applyLayers applies an addon, its matching overrides and the cluster's, in that order.
func (l *loader) applyLayers(d *definition, spec *addonSpec, matching []int, where scope) *Addon {
	name, cluster := where.addon, where.cluster
	addon := &Addon{
		Name:        name,
		Project:     spec.Project,
		Namespace:   cmp.Or(spec.Namespace, name),
		Needs:       spec.Needs,
		After:       spec.After,
		First:       spec.First,
		Kustomize:   spec.Kustomize,
		APIs:        spec.APIs,
		Transforms:  l.transformsFor(name, cluster),
		HelmVersion: l.helmVersion,
		Ignore:      l.withIgnoreOrigins(spec.Ignore, where, d.path...),
		Origin:      l.origin(where, d.path...),
		loader:      l,
		where:       where,
	}
	b := &addonBuilder{loader: l, where: where, addon: addon}
	if chart := spec.Helm; chart != nil {
		addon.Helm = &Helm{
			Chart:    chart.Chart,
			Repo:     chart.Repo,
			Git:      chart.Git,
			Release:  cmp.Or(chart.Release, name),
			SkipCRDs: chart.SkipCRDs,
		}
		// This comes before the layers, since it decides how their files are read.
		addon.Helm.HelmVersion = cmp.Or(chart.HelmVersion, l.helmVersion)
		for _, entry := range spec.Overrides {
			addon.Helm.HelmVersion = cmp.Or(entry.HelmVersion, addon.Helm.HelmVersion)
		}
		addon.Helm.HelmVersion = cmp.Or(cluster.overrides[name].HelmVersion, addon.Helm.HelmVersion)
		b.addChart("the addon", chart.chartSpec, extend(d.path, "helm"))
	}
	b.addContent("the addon", spec.contentSpec, d.path)

	for applied, i := range matching {
		b.skippedOverride = i > applied
		path := extend(d.path, "overrides", strconv.Itoa(i))
		b.addOverride(fmt.Sprintf("the addon's overrides[%d]", i), spec.Overrides[applied], path)
	}
	addon.Orphan = addon.Orphan || cluster.Orphan
	path := model.Path{"clusters", cluster.Name, "addons", name}
	b.addOverride("cluster "+cluster.Name, cluster.overrides[name].overrideSpec, path)

	b.checkChart()
	b.addResources(Overlay(b.resources), nil)
	if b.failed {
		return nil
	}
	return b.addon
}

func (b *addonBuilder) failAt(at model.Position, hint, format string, args ...any) {
	b.failed = true
	b.report(b.where.annotate(diag.Finding{At: at, Hint: hint, Message: fmt.Sprintf(format, args...)}, nil))
}

func (b *addonBuilder) originOf(path model.Path, steps ...string) model.Origin {
	return b.origin(b.where, extend(path, steps...)...)
}

func (b *addonBuilder) addOverride(layerName string, spec overrideSpec, path model.Path) {
	b.unset(spec.Unset, path)
	b.addChart(layerName, spec.chartSpec, path)
	b.addContent(layerName, spec.contentSpec, path)
}

func (b *addonBuilder) addChart(layerName string, spec chartSpec, path model.Path) {
	chart := b.addon.Helm
	if chart == nil {
		isSet := map[string]bool{
			"version":     spec.Version != "",
			"values":      spec.Values != nil,
			"valuesFiles": spec.ValuesFiles != nil,
		}
		for field := range isSet {
			if isSet[field] {
				const hint = "change its objects with params, resources or patches"
				at := b.originOf(path, field).At()
				b.failAt(at, hint, "%s has no Helm chart, so %s has no effect", b.addon.Name, field)
			}
		}
		if spec.HelmVersion != 0 {
			const hint = "remove it; a kustomization's helmCharts follow fleet.helmVersion"
			at := b.originOf(path, "helmVersion").At()
			b.failAt(at, hint, "%s has no Helm chart, so helmVersion has no effect", b.addon.Name)
		}
		return
	}
	if spec.Version != "" || chart.VersionOrigin.Locate == nil {
		chart.Version = spec.Version
		chart.VersionOrigin = b.originOf(path, "version")
		chart.versionField = extend(path, "version")
	}
	for i, file := range spec.ValuesFiles {
		b.addon.Files = append(b.addon.Files, file.Path)
		layers, err := b.valuesFile(file.Path, chart.HelmVersion)
		if err == nil {
			chart.Values = append(chart.Values, layers...)
		} else if !file.Optional || !isNotExist(err) {
			b.failed = true
			b.reportFaults(err, b.originOf(path, "valuesFiles", strconv.Itoa(i)).At(), b.where.subject(nil))
		}
	}
	if spec.Values != nil {
		layer := spec.Values.layer(layerName, b.originOf(path, "values"), b.where.cluster)
		l, where := b.loader, b.where // so that the layer does not keep the builder alive
		layer.Inputs = func(key model.Path) []model.Note {
			return l.inputsOf(where, slices.Concat(path, model.Path{"values"}, key))
		}
		chart.Values = append(chart.Values, layer)
	}
}

func (b *addonBuilder) checkChart() {
	chart := b.addon.Helm
	if chart == nil {
		return
	}
	switch {
	case chart.Repo != "" && chart.Git != "":
		const hint = "keep one of them"
		b.failAt(b.addon.Origin.At("helm", "git"), hint, "a chart comes from either repo or git, not both")
	case hasCredentials(chart.Repo + chart.Git):
		const hint = "log in with `helm repo add` or `helm registry login` instead"
		b.failAt(b.addon.Origin.At("helm"), hint, "the chart's URL holds a password")
	case chart.Repo != "" && !argo.IsExactVersion(chart.Version):
		const hint = `write one release, such as version: "1.2.3"`
		b.failAt(chart.VersionOrigin.At(), hint,
			"a chart from a repository needs an exact version, not %q", chart.Version)
	case chart.Git != "" && chart.Version == "":
		b.failAt(chart.VersionOrigin.At(), "set version to a tag or commit", "a chart from git needs a version")
	case chart.Repo+chart.Git == "" && chart.Version != "":
		const hint = "add repo or git to the addon's helm, or remove version"
		b.failAt(chart.VersionOrigin.At(), hint, "%s is a chart in the fleet, so version has no effect", chart.Chart)
	}
}

func (b *addonBuilder) addContent(layerName string, spec contentSpec, path model.Path) {
	for i, manifests := range spec.Manifests {
		manifests.field = extend(path, "manifests", strconv.Itoa(i))
		manifests.Origin = b.originOf(manifests.field)
		b.addon.Manifests = append(b.addon.Manifests, manifests)
	}
	for i, written := range spec.Patches {
		patch, ok := b.readPatch(written, b.originOf(path, "patches", strconv.Itoa(i)), b.where)
		b.addon.Patches = append(b.addon.Patches, patch)
		b.failed = b.failed || !ok
		if written.Path != "" {
			b.addon.Files = append(b.addon.Files, written.Path)
		}
	}
	if spec.Resources != nil {
		layer := model.Layer{Name: layerName, Values: spec.Resources, Origin: b.originOf(path, "resources")}
		b.resources = append(b.resources, layer)
	}
	if spec.Application != nil {
		layer := model.Layer{Name: layerName, Values: spec.Application, Origin: b.originOf(path, "application")}
		b.addon.Application = append(b.addon.Application, layer)
	}
	if spec.OnRemove != "" {
		b.addon.Orphan = spec.OnRemove == "orphan"
	}
}

// readPatch returns a patch with its text, which may be in a file.
func (l *loader) readPatch(spec patchSpec, origin model.Origin, where scope) (_ Patch, ok bool) {
	patch := Patch{Target: spec.Target, Text: spec.Patch, Optional: spec.Optional, Origin: origin}
	var text string
	switch {
	case (spec.Path == "") == (spec.Patch == nil):
		finding := diag.Finding{At: origin.At(), Message: "a patch needs exactly one of patch and path"}
		l.report(where.annotate(finding, nil))
		return patch, false
	case spec.Path != "":
		data, err := l.space.ReadFile(spec.Path)
		if err != nil {
			finding := diag.Finding{Rule: ruleid.Render, At: origin.At("path"), Message: err.Error()}
			l.report(where.annotate(finding, nil))
			return patch, false
		}
		patch.Text = manifest.Text(data)
	case json.Unmarshal(spec.Patch, &text) == nil:
		patch.Text = []byte(text)
	}
	return patch, true
}
