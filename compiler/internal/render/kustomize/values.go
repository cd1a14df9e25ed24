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

	// With valuesInline, kustomize reads the first file itself, and hands Helm the result.
	isHelm4 := ref.HelmVersion == model.Helm4
	helm4ReadsFirst := isHelm4 && len(entry.ValuesInline) == 0
	if entry.ValuesFile != "" {
		values = addLayer(g.valuesFile(ctx, l, entry.ValuesFile, at.field("valuesFile"), helm4ReadsFirst))
	} else {
		// kustomize passes the chart's own values.yaml as if it were the user's.
		values = decodeDefaults(manifest.Text(g.defaultValues(ctx, ref)), helm4ReadsFirst)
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
		additional := addLayer(g.valuesFile(ctx, l, name, at.item("additionalValuesFiles", i), isHelm4))
		values = manifest.Merge(values, additional)
	}
	return values, layers
}

// decodeDefaults reads a chart's values.yaml. Helm reports one that is broken.
func decodeDefaults(text []byte, asHelm4 bool) map[string]any {
	documents := []manifest.Document{{Text: text}}
	if asHelm4 {
		documents = manifest.Split(manifest.EndLine(text))
	}
	var values map[string]any
	for _, document := range documents {
		decoded, _ := manifest.Decode(document)
		values = manifest.Merge(values, manifest.Map(decoded))
	}
	return values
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
	ctx context.Context, l *layer, written string, at site, asHelm4 bool,
) (map[string]any, site) {
	loaded := g.load(ctx, l, written, at)
	if loaded == nil || !g.isReadWhole(loaded) {
		return nil, site{}
	}

	text := manifest.Text(loaded.data)
	if asHelm4 {
		text = manifest.EndLine(text)
	}
	var layers []map[string]any
	var first site
	for i, document := range manifest.Split(text) {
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
