package generate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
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

// layeredOrigin locates a field of a layered manifest in the last layer that
// sets it, and a generated one through fallback. A sync option may stand for
// its index, since merging moves them.
func layeredOrigin(layers []model.Layer, fallback func(model.Path) model.Position) model.Origin {
	return model.Origin{Locate: func(path model.Path) model.Position {
		for _, layer := range slices.Backward(layers) {
			at := path
			if len(path) == len(optionsPath)+1 && slices.Equal(path[:len(optionsPath)], optionsPath) {
				if i := slices.Index(manifest.Strings(layer.Values, optionsPath...), path[len(optionsPath)]); i >= 0 {
					at = append(slices.Clone(optionsPath), strconv.Itoa(i))
				}
			}
			if len(at) == 0 {
				break
			}
			if _, set := manifest.Map(layer.Values, at[:len(at)-1]...)[at[len(at)-1]]; set || manifest.Get(layer.Values, at...) != nil {
				return layer.Origin.At(at...)
			}
		}
		return fallback(path)
	}}
}

// OptionPath returns the path by which an Application's origin locates one of its sync options.
func OptionPath(application *model.Application, option string) model.Path {
	if application.Folder == "" {
		option = strconv.Itoa(slices.Index(argo.SyncOptions(application.Object), option))
	}
	return append(slices.Clone(optionsPath), option)
}
