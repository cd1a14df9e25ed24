package kustomize

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/internal/source"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// chart renders an entry of helmCharts into a file of resources.
func (g *gatherer) chart(ctx context.Context, l *layer, globals types.HelmGlobals, entry types.HelmChart, at site) string {
	g.usesCluster = true
	output, err := g.render(ctx, l, globals, entry, at)
	if err != nil {
		g.fail(at.place(err))
	}
	if output == nil {
		return ""
	}
	position := at.position()
	for _, impurity := range output.Impurities {
		impurity.At = impurity.At.Or(position)
		g.impurities = append(g.impurities, impurity)
	}
	var text []byte
	for _, resource := range output.Resources {
		origin := resource.Origin
		origin.Position = origin.Or(position)
		// The library's own generator sets this, and its namespace transformer then passes over the object.
		body := manifest.With(resource.Body(), "true", "metadata", "annotations", konfig.HelmGeneratedAnnotation)
		body = manifest.With(body, int64(g.mark(origin)), markField)
		text = append(append(text, "---\n"...), manifest.Encode(body)...)
	}
	return g.add(part{written: "chart " + entry.Name, entry: at, parent: l}, text)
}

// render returns neither output nor an error if a fault has been noted already.
func (g *gatherer) render(ctx context.Context, l *layer, globals types.HelmGlobals, entry types.HelmChart, at site) (*helm.Output, error) {
	if strings.Contains(entry.NameTemplate, "{{") {
		return nil, at.field("nameTemplate").fault("set releaseName instead", "a nameTemplate with {{ }} gives no stable name")
	}
	ref, err := l.chartRef(globals, entry)
	if err != nil {
		return nil, err
	}
	chart, err := g.charts.Load(ctx, ref)
	if err != nil {
		return nil, err
	}
	if ref.Repo != "" {
		g.remotes = append(g.remotes, model.Source{URL: source.Redact(ref.Repo), Chart: ref.Name, Version: entry.Version, At: at.position()})
	}
	for _, dependency := range chart.Dependencies() {
		dependency.At = dependency.At.Or(at.position())
		g.remotes = append(g.remotes, dependency)
	}
	before := len(g.faults)
	values, layers := g.chartValues(ctx, l, ref, entry, at)
	if len(g.faults) > before {
		return nil, nil
	}
	capabilities := g.request.Edits.capabilities(g.request.Capabilities)
	output, err := chart.Render(ctx, helm.Release{
		Name:         cmp.Or(entry.ReleaseName, entry.NameTemplate, "release-name"),
		Namespace:    cmp.Or(entry.Namespace, "default"),
		Values:       values,
		Capabilities: capabilities.With(entry.KubeVersion, entry.ApiVersions),
		SkipCRDs:     !entry.IncludeCRDs,
		KeepTests:    !entry.SkipTests,
		SkipHooks:    entry.SkipHooks,
		Vary:         g.request.Vary,
	})
	if err == nil {
		g.uses = append(g.uses, helm.Use{Chart: chart, Values: layers, Unset: output.Unset})
	}
	return output, err
}

// chartRef prefers a chart that is already where kustomize would unpack it.
func (l *layer) chartRef(globals types.HelmGlobals, entry types.HelmChart) (helm.Ref, error) {
	if entry.Name == "" {
		return helm.Ref{}, errors.New("the chart needs a name")
	}
	home := cmp.Or(globals.ChartHome, types.HelmDefaultHome)
	if !path.IsAbs(home) {
		home = path.Join(l.dir, home)
	}
	if entry.Repo != "" && entry.Version != "" {
		home = path.Join(home, entry.Name+"-"+entry.Version)
	}
	local := helm.Ref{Space: l.space, Path: path.Join(home, entry.Name)}
	if info, err := l.space.Stat(local.Path); entry.Repo == "" || err == nil && info.IsDir() {
		return local, err
	}
	if entry.Version == "" && entry.Devel {
		entry.Version = ">0.0.0-0"
	}
	return helm.Ref{Repo: entry.Repo, Name: entry.Name, Version: entry.Version}, nil
}

// chartValues also returns the layers that the user wrote.
func (g *gatherer) chartValues(ctx context.Context, l *layer, ref helm.Ref, entry types.HelmChart, at site) (values map[string]any, layers []model.Layer) {
	note := func(given map[string]any, written site) map[string]any {
		if written.file != nil && written.file.local && len(given) > 0 {
			layers = append(layers, model.Layer{Name: written.file.name, Values: given, Origin: model.Origin{
				Position: written.position(), Locate: func(path model.Path) model.Position { return written.field(path...).position() },
			}})
		}
		return given
	}
	if entry.ValuesFile != "" {
		values = note(g.valuesFile(ctx, l, entry.ValuesFile, at.field("valuesFile")))
	} else {
		// kustomize passes the chart's own values.yaml as if it were the user's. Helm reports one that is broken.
		defaults, _ := manifest.Decode(manifest.Document{Text: manifest.Text(g.defaultValues(ctx, ref))})
		values = manifest.Map(defaults)
	}
	switch inline := note(entry.ValuesInline, at.field("valuesInline")); {
	case !slices.Contains([]string{"", "override", "merge", "replace"}, entry.ValuesMerge):
		g.fail(at.field("valuesMerge").fault("", "valuesMerge must be override, merge or replace"))
	case len(inline) == 0:
	case entry.ValuesMerge == "replace":
		values = inline
	case entry.ValuesMerge == "merge":
		values = overlay(inline, values)
	default:
		values = overlay(values, inline)
	}
	for i, name := range entry.AdditionalValuesFiles {
		values = manifest.Merge(values, note(g.valuesFile(ctx, l, name, at.item("additionalValuesFiles", i))))
	}
	return values, layers
}

// overlay merges as kustomize does: a null on top removes the key, and so never
// reaches Helm to delete the chart's default.
func overlay(base, top map[string]any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, base)
	for key, value := range top {
		switch value := value.(type) {
		case nil:
			delete(merged, key)
		case map[string]any:
			merged[key] = overlay(manifest.Map(base, key), value)
		default:
			merged[key] = value
		}
	}
	return merged
}

func (g *gatherer) valuesFile(ctx context.Context, l *layer, written string, at site) (values map[string]any, first site) {
	loaded := g.load(ctx, l, written, at)
	if loaded == nil {
		return nil, first
	}
	var layers []map[string]any
	for _, document := range manifest.Split(manifest.Text(loaded.data)) {
		value, err := manifest.Decode(document)
		if failure, ok := errors.AsType[*manifest.Error](err); ok {
			g.fail(loaded.invalid(failure))
		} else if value != nil && manifest.Map(value) == nil {
			g.fail(site{file: loaded, document: document}.fault("", "a values file must hold a map of keys and values"))
		}
		if layers = append(layers, manifest.Map(value)); first.file == nil {
			first = site{file: loaded, document: document}
		}
	}
	return manifest.Merge(layers...), first
}

// defaultValues returns the values.yaml of a chart that has been loaded, if it has one.
func (g *gatherer) defaultValues(ctx context.Context, ref helm.Ref) []byte {
	if ref.Repo == "" {
		data, _ := ref.Space.ReadFile(path.Join(ref.Path, "values.yaml"))
		return data
	}
	archive, _, _ := g.sources.Chart(ctx, ref.Repo, ref.Name, ref.Version)
	stream, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil
	}
	files := tar.NewReader(io.LimitReader(stream, helm.MaxChartSize))
	for header, err := files.Next(); err == nil; header, err = files.Next() {
		if _, name, _ := strings.Cut(header.Name, "/"); name == "values.yaml" {
			data, _ := io.ReadAll(io.LimitReader(files, helm.MaxFileSize))
			return data
		}
	}
	return nil
}
