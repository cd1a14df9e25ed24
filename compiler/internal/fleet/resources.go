package fleet

import (
	"maps"
	"slices"
	"strconv"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// Overlay lays each layer over those before it: maps merge, lists replace, and
// a null deletes. The nulls of the first layer are its own, and stay.
func Overlay(layers []model.Layer) map[string]any {
	if len(layers) == 0 {
		return nil
	}
	result := layers[0].Values
	for _, layer := range layers[1:] {
		result = overlay(result, layer.Values)
	}
	return result
}

func overlay(lower, upper map[string]any) map[string]any {
	result := make(map[string]any, len(lower))
	maps.Copy(result, lower)
	for key, value := range upper {
		switch value := value.(type) {
		case nil:
			delete(result, key)
		case map[string]any:
			result[key] = overlay(manifest.Map(lower, key), value)
		default:
			result[key] = value
		}
	}
	return result
}

// Winner returns the layer that has the last word on a path: of those that
// reach furthest along it, the last. It is false when no layer has its first step.
func Winner(layers []model.Layer, path model.Path) (model.Layer, bool) {
	for depth := len(path); depth > 0; depth-- {
		for _, layer := range slices.Backward(layers) {
			_, set := manifest.Map(layer.Values, path[:depth-1]...)[path[depth-1]]
			if set || manifest.Get(layer.Values, path[:depth]...) != nil {
				return layer, true
			}
		}
	}
	return model.Layer{}, false
}

// addResources finds the objects under path. They may be grouped in structs and lists.
func (s *stack) addResources(value any, path model.Path) {
	layers := s.resources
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
			s.addResources(item, extend(path, strconv.Itoa(i)))
		}
	case map[string]any:
		if len(path) == 0 || !looksLikeObject(value) {
			for _, key := range manifest.Keys(value) {
				s.addResources(value[key], extend(path, key))
			}
			return
		}
		objects, err := manifest.Flatten(value)
		if err != nil {
			s.refuse(origin.At(), "an object needs apiVersion, kind and metadata.name; an override must use the key that the addon does", "resources.%s: %v", path, err)
		}
		for _, object := range objects {
			s.addon.Resources = append(s.addon.Resources, model.Resource{Object: object, Origin: origin})
		}
	default:
		s.refuse(origin.At(), "give each object a key of its own, as in resources: main: {apiVersion: ..., kind: ...}", "resources.%s is not a Kubernetes object", path)
	}
}

func looksLikeObject(fields map[string]any) bool {
	for key, value := range fields {
		switch value.(type) {
		case []any, nil:
		case map[string]any:
			if slices.Contains([]string{"metadata", "spec", "data"}, key) && manifest.String(value, "apiVersion") == "" {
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
