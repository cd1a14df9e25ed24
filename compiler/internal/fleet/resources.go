package fleet

import (
	"slices"
	"strconv"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// addResources finds the objects under path. They may be grouped in structs and lists.
func (b *addonBuilder) addResources(value any, path model.Path) {
	layers := b.resources
	origin := model.Origin{Locate: func(rest model.Path) model.Position {
		whole := extend(path, rest...)
		layer, _ := Winner(layers, whole)
		if len(rest) == 0 {
			layer, _ = Winner(reversed(layers), whole) // an object is where it is first written
		}
		return layer.Origin.At(whole...)
	}}
	switch value := value.(type) {
	case nil:
	case []any:
		for i, item := range value {
			b.addResources(item, extend(path, strconv.Itoa(i)))
		}
	case map[string]any:
		if len(path) == 0 || !looksLikeObject(value) {
			for _, key := range manifest.Keys(value) {
				b.addResources(value[key], extend(path, key))
			}
			return
		}
		objects, err := manifest.Flatten(value)
		if err != nil {
			const hint = "an object needs apiVersion, kind and metadata.name; " +
				"an override must use the key that the addon does"
			b.failAt(origin.At(), hint, "resources.%s: %v", path, err)
		}
		for _, object := range objects {
			b.addon.Resources = append(b.addon.Resources, model.Resource{Object: object, Origin: origin})
		}
	default:
		const hint = "give each object a key of its own, as in resources: main: {apiVersion: ..., kind: ...}"
		b.failAt(origin.At(), hint, "resources.%s is not a Kubernetes object", path)
	}
}

// looksLikeObject tells a Kubernetes object, even a broken one, from a struct that groups objects.
func looksLikeObject(fields map[string]any) bool {
	for key, value := range fields {
		switch value.(type) {
		case []any, nil:
		case map[string]any:
			isObjectField := slices.Contains([]string{"metadata", "spec", "data"}, key)
			if isObjectField && manifest.String(value, "apiVersion") == "" {
				return true
			}
		default:
			return true
		}
	}
	return false
}

func reversed(layers []model.Layer) []model.Layer {
	layers = slices.Clone(layers)
	slices.Reverse(layers)
	return layers
}
