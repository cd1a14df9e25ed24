package fleet

import (
	"maps"
	"slices"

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

// Winner returns the layer that decides the value at a path: the last of those that
// set the longest prefix of it. It returns false when no layer sets even its first step.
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
