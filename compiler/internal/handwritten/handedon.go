package handwritten

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/manifest"
)

// A chart of Applications often hands its own values on to their charts, with toYaml.

// helmValueIn returns the key of the Helm value that a field of an Application leads to, or nil.
func helmValueIn(field model.Path) model.Path {
	i := slices.Index(field, "helm")
	if i < 0 || len(field) < i+3 || field[i+1] != "values" && field[i+1] != "valuesObject" {
		return nil
	}
	return field[i+2:]
}

// indexedLayer is a layer of values with the paths that end in each key. A parent may hand on thousands.
type indexedLayer struct {
	model.Layer
	paths map[string][]model.Path
}

func indexLayers(layers []model.Layer) (indexed []indexedLayer) {
	for _, layer := range layers {
		paths := map[string][]model.Path{}
		manifest.EachLeaf(layer.Values, nil, func(leaf model.Path, _ any) {
			for i, key := range leaf {
				if known := paths[key]; len(known) == 0 || !slices.Equal(known[len(known)-1], leaf[:i+1]) {
					paths[key] = append(known, leaf[:i+1])
				}
			}
		})
		indexed = append(indexed, indexedLayer{layer, paths})
	}
	return indexed
}

// findHandedOn returns where a parent's values have a key that it gives an Application:
// in the entry for that Application, or else at their top.
func findHandedOn(application string, key model.Path, layers []indexedLayer) model.Position {
	var atTop model.Position
	for _, layer := range slices.Backward(layers) {
		var found model.Path
		for _, candidate := range layer.paths[key[len(key)-1]] {
			start := len(candidate) - len(key)
			if start < 1 || found != nil && len(found) <= len(candidate) || !slices.Equal(candidate[start:], key) {
				continue
			}
			if isEntryOf(layer.Values, candidate[:start], application) {
				found = candidate
			}
		}
		if found != nil {
			return layer.Origin.At(found...)
		}
		if atTop.File == "" && manifest.Get(layer.Values, key...) != nil {
			atTop = layer.Origin.At(key...)
		}
	}
	return atTop
}

// isEntryOf reports whether a path leads through an entry with the very name of an Application.
func isEntryOf(values map[string]any, at model.Path, application string) bool {
	for i, step := range at {
		if step == application || manifest.String(manifest.Get(values, at[:i+1]...), "name") == application {
			return true
		}
	}
	return false
}

var valueName = regexp.MustCompile(`\.Values((?:\.\w+)+)`)

// valuesNamedBy returns the keys that the templates of a chart name, given one of those templates.
func (r *reader) valuesNamedBy(template string) []string {
	chart, _, isTemplate := strings.Cut("/"+template, "/templates/")
	if !isTemplate {
		return nil
	}
	folder := location{r.Space, path.Join(strings.TrimPrefix(chart, "/"), "templates")}
	return r.namedValues.Get(folder, func() (keys []string) {
		_ = r.Space.Walk(folder.name, func(name string, _ bool) error { // rendering reports what cannot be read
			data, _ := r.Space.ReadFile(name)
			for _, match := range valueName.FindAllSubmatch(data, -1) {
				keys = append(keys, string(match[1][1:]))
			}
			return nil
		})
		return lists.SortedSet(keys)
	})
}
