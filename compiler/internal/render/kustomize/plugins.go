package kustomize

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// plugins gathers the entries of generators, transformers or validators. An
// entry may be a base whose patches make up a URL, so each is worked out here
// and the library gets the finished configurations.
func (g *gatherer) plugins(ctx context.Context, l *layer, k *types.Kustomization, field string, entries []string) {
	for i, written := range entries {
		at := l.site(field, i)
		var text []byte
		for _, config := range g.pluginConfigs(ctx, l, written, at) {
			switch kind := manifest.String(config, "kind"); {
			case config["apiVersion"] != "builtin":
				g.fail(at.place(&diag.Finding{
					Cause:   model.CausePlugin,
					Message: kind + " is an external plugin, and garboard starts no programs",
					Hint:    "only kustomize's built-in plugins run, as in Argo CD by default",
				}))
			case kind == "HelmChartInflationGenerator":
				k.Resources = append(k.Resources, g.chartPlugin(ctx, l, config, at))
			default:
				text = append(append(text, "---\n"...), manifest.Encode(g.rewritePlugin(ctx, l, config, at))...)
			}
		}
		if isInline(written) {
			written = "the inline configuration"
		}
		entries[i] = g.add(part{written: written, entry: at, parent: l}, text)
	}
}

// pluginConfigs has the library read an entry as if it were a resource, so that
// anchors, lists and bases mean here what they would mean there.
func (g *gatherer) pluginConfigs(ctx context.Context, l *layer, written string, at site) (configs []map[string]any) {
	reader := *l
	reader.name = g.nameOf(part{written: l.dir, entry: at, parent: l.parent, layer: &reader})
	before := len(g.faults)
	var entry string
	if isInline(written) {
		entry = g.inlineOrFile(ctx, &reader, written, at)
	} else {
		entry = g.resource(ctx, &reader, written, at)
	}
	if len(g.faults) > before {
		return nil
	}
	reader.body = map[string]any{"resources": []any{entry}, "sortOptions": map[string]any{"order": "fifo"}}
	g.tree[reader.path()] = manifest.Encode(reader.body)
	documents, err := g.run(&reader)
	if err != nil {
		g.fail(err)
	}
	for _, document := range documents {
		config, _ := manifest.Decode(manifest.Document{Text: document.JSON})
		configs = append(configs, manifest.Map(config))
	}
	return configs
}

func (g *gatherer) rewritePlugin(ctx context.Context, l *layer, config map[string]any, at site) map[string]any {
	replace := func(gather gatherFunc, path ...string) {
		replaceStrings(config, path, func(written string) string { return gather(ctx, l, written, at) })
	}
	switch kind := manifest.String(config, "kind"); kind {
	case "PatchTransformer", "PatchJson6902Transformer":
		replace(g.yamlFile, "path")
	case "PatchStrategicMergeTransformer":
		replace(g.inlineOrFile, "paths")
	case "ReplacementTransformer":
		replace(g.yamlFile, "replacements", "path")
	case "ValueAddTransformer":
		replace(g.yamlFile, "targetFilePath")
	case "ConfigMapGenerator", "SecretGenerator":
		generated := strings.TrimSuffix(kind, "Generator")
		g.expect(generated, manifest.String(config, "metadata", "name"), at.origin)
		gatherFile, gatherEnv := g.gatherersFor(generated)
		replace(gatherFile, "files")
		replace(gatherEnv, "envs")
	}
	for _, inline := range []string{"patch", "patches"} {
		replaceStrings(config, []string{inline}, func(text string) string {
			g.checkInline(text, at)
			return text
		})
	}
	return config
}

// replaceStrings changes the strings at a path, through any lists on the way.
// It matches keys as the library's decoder does, in any case.
func replaceStrings(value any, path []string, replace func(string) string) any {
	switch value := value.(type) {
	case string:
		if len(path) == 0 && value != "" {
			return replace(value)
		}
	case []any:
		for i, item := range value {
			value[i] = replaceStrings(item, path, replace)
		}
	case map[string]any:
		// A quoted "<<" would become a merge when the library reads its own output.
		delete(value, "<<")
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if len(path) > 0 && strings.EqualFold(key, path[0]) {
				value[key] = replaceStrings(value[key], path[1:], replace)
			}
		}
	}
	return value
}

func (g *gatherer) chartPlugin(ctx context.Context, l *layer, config map[string]any, at site) string {
	var entry chartEntry
	data, _ := json.Marshal(config) // it was decoded from JSON
	err := json.Unmarshal(data, &entry)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := mismatch.Field[strings.LastIndex(mismatch.Field, ".")+1:]
		g.fail(at.fault("", "the field %q of HelmChartInflationGenerator must be %s", field, shapeOf(mismatch.Type)))
		return ""
	}
	return g.chart(ctx, l, entry, at)
}
