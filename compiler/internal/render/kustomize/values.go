package kustomize

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// chartValues returns the values that Helm is given, and the layers of them that the user wrote.
func (g *gatherer) chartValues(
	ctx context.Context, l *layer, ref helm.Ref, entry chartEntry, at site,
) (values map[string]any, layers []model.Layer) {
	addLayer := func(given map[string]any, written site) map[string]any {
		if written.file == nil || !written.file.local || len(given) == 0 {
			return given
		}
		origin := model.Origin{
			Position: written.position(),
			Locate:   func(path model.Path) model.Position { return written.field(path...).position() },
		}
		layers = append(layers, model.Layer{Name: written.file.name, Values: given, Origin: origin})
		return given
	}

	split := valuesSplitter(ref.HelmVersion, false)
	splitFirst := valuesSplitter(ref.HelmVersion, len(entry.ValuesInline) > 0)
	if entry.ValuesFile != "" {
		values = addLayer(g.valuesFile(ctx, l, entry.ValuesFile, at.field("valuesFile"), splitFirst))
	} else {
		// kustomize passes the chart's own values.yaml as if it were the user's. Helm reports one that is broken.
		text := manifest.Text(g.defaultValues(ctx, ref))
		documents := []manifest.Document{{Text: text}}
		if ref.HelmVersion == model.Helm4 {
			documents = splitFirst(text)
		}
		for _, document := range documents {
			defaults, _ := manifest.Decode(document)
			values = manifest.Merge(values, manifest.Map(defaults))
		}
	}

	inline := addLayer(entry.ValuesInline, at.field("valuesInline"))
	switch {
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
		additional := addLayer(g.valuesFile(ctx, l, name, at.item("additionalValuesFiles", i), split))
		values = manifest.Merge(values, additional)
	}
	return values, layers
}

// splitter returns those documents of a values file that count.
type splitter func(text []byte) []manifest.Document

// valuesSplitter returns how a values file is read. With valuesInline, kustomize reads the first file itself.
func valuesSplitter(version model.HelmVersion, byKustomize bool) splitter {
	switch {
	case version != model.Helm4:
		return manifest.Split
	case byKustomize:
		return func(text []byte) []manifest.Document {
			documents := manifest.Split(text)
			return documents[:min(len(documents), 1)]
		}
	}
	return func(text []byte) []manifest.Document { return manifest.Split(manifest.EndLine(text)) }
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

// valuesFile returns the merged documents of a values file, and the site of the first.
func (g *gatherer) valuesFile(
	ctx context.Context, l *layer, written string, at site, split splitter,
) (map[string]any, site) {
	loaded := g.load(ctx, l, written, at)
	if loaded == nil || !g.isReadWhole(loaded) {
		return nil, site{}
	}

	var layers []map[string]any
	var first site
	for i, document := range split(manifest.Text(loaded.data)) {
		here := site{file: loaded, document: document}
		if i == 0 {
			first = here
		}
		value, err := manifest.Decode(document)
		if failure, ok := errors.AsType[*manifest.Error](err); ok {
			g.fail(loaded.invalid(failure))
		} else if value != nil && manifest.Map(value) == nil {
			g.fail(here.fault("", "a values file must hold a map of keys and values"))
		}
		layers = append(layers, manifest.Map(value))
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
