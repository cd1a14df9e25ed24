package generate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

var optionsPath = model.Path{"spec", "syncPolicy", "syncOptions"}

// layered lays the user's layers over a generated manifest.
func layered(generated any, layers []model.Layer) map[string]any {
	body, _ := manifest.Plain(generated)
	for _, layer := range layers {
		values := layer.Values
		if options := manifest.List(values, optionsPath...); options != nil {
			values = manifest.With(values, mergeOptions(manifest.List(body, optionsPath...), options), optionsPath...)
		}
		body = fleet.Overlay([]model.Layer{{Values: body}, {Values: values}})
	}
	return body
}

// mergeOptions merges sync options by the text before their "=".
func mergeOptions(lower, upper []any) []any {
	name := func(option any) string {
		name, _, _ := strings.Cut(manifest.String(option), "=")
		return name
	}
	merged := append([]any{}, lower...)
	for _, option := range upper {
		if i := slices.IndexFunc(merged, func(other any) bool { return name(other) == name(option) }); i >= 0 {
			merged[i] = option
		} else {
			merged = append(merged, option)
		}
	}
	return merged
}

// layeredOrigin locates a field of a layered body in the last layer that sets it,
// and a generated one through fallback.
func layeredOrigin(body map[string]any, layers []model.Layer, fallback func(model.Path) model.Position) model.Origin {
	options := manifest.Strings(body, optionsPath...)
	return model.Origin{Locate: func(field model.Path) model.Position {
		for _, layer := range slices.Backward(layers) {
			if inLayer, isSet := findInLayer(layer, field, options); isSet {
				return layer.Origin.At(inLayer...)
			}
		}
		return fallback(field)
	}}
}

// findInLayer returns the path at which a layer sets a field. That of a sync
// option differs from the field's, since merging moves it among options.
func findInLayer(layer model.Layer, field model.Path, options []string) (model.Path, bool) {
	if len(field) == 0 {
		return nil, false
	}
	parent := field[:len(field)-1]
	last := field[len(field)-1]
	if i, err := strconv.Atoi(last); err == nil && i < len(options) && slices.Equal(parent, optionsPath) {
		own := slices.Index(manifest.Strings(layer.Values, optionsPath...), options[i])
		return append(slices.Clone(optionsPath), strconv.Itoa(own)), own >= 0
	}
	_, isKey := manifest.Map(layer.Values, parent...)[last]
	return field, isKey || manifest.Get(layer.Values, field...) != nil
}
