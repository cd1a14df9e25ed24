package upgrade

import (
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/cuetext"
	"github.com/garboard/garboard/internal/manifest"
)

// Value is one that the fleet sets, and that no longer does what it did. It holds the key, never the value.
type Value struct {
	Addon   string `json:"addon"`
	Path    string `json:"path"`
	Message string `json:"message"`
	// LikelyName is a guess from the keys' words and defaults.
	LikelyName string `json:"likelyName,omitempty"`
	Hint       string `json:"hint"`
	// Unset and Set are for the override, if clusters that stay need the line: a key for its `unset`, and a field.
	Unset string `json:"unset,omitempty"`
	Set   string `json:"set,omitempty"`
	model.Position
	Clusters []string `json:"clusters"`
}

// valueChange is what has become of a key, on whichever cluster.
type valueChange struct {
	path, likelyName model.Path
	// outermost is the path, or the map around it, that the new chart does not read. It is nil if that is read.
	outermost model.Path
	// newKind is set if the chart now takes another kind of value.
	newKind string
}

// changedValues returns the keys, among some values, that the old chart took and the new one does not.
func (c charts) changedValues(layers []model.Layer) []valueChange {
	values := merged(layers)
	retyped := c.changedKinds(values, nil)
	// What was never read is no news, nor is a part of what must be rewritten anyway.
	known := c.before.Unread(layers)
	for _, change := range retyped {
		known = append(known, change.path)
	}
	var changes []valueChange
	for _, path := range c.after.Unread(layers) {
		if slices.ContainsFunc(known, func(outer model.Path) bool { return hasPrefix(path, outer) }) {
			continue
		}
		for _, change := range c.follow(path, manifest.Get(values, path...)) {
			change.outermost = path
			changes = append(changes, change)
		}
	}
	return append(changes, retyped...)
}

// follow finds where a dropped key has gone. The parts of a map may have gone different ways.
func (c charts) follow(path model.Path, value any) []valueChange {
	whole := []valueChange{{path: path, likelyName: c.likelyName(path, value)}}
	if whole[0].likelyName != nil {
		return whole
	}
	var parts []valueChange
	for _, key := range manifest.Keys(value) {
		parts = append(parts, c.follow(below(path, key), manifest.Get(value, key))...)
	}
	if slices.ContainsFunc(parts, func(part valueChange) bool { return part.likelyName != nil }) {
		return parts
	}
	// Only the same name is evidence enough for a key that takes another kind of value.
	if key := c.likelyName(path, nil); key != nil && key[len(key)-1] == path[len(path)-1] {
		whole[0].likelyName = key
		whole[0].newKind = kindOf(manifest.Get(c.after.Defaults, key...))
	}
	return whole
}

// changedKinds finds the values whose default was of their kind, such as a list, and is now of another.
func (c charts) changedKinds(values map[string]any, path model.Path) (changes []valueChange) {
	for _, key := range manifest.Keys(values) {
		inner := below(path, key)
		value := values[key]
		before := manifest.Get(c.before.Defaults, inner...)
		after := manifest.Get(c.after.Defaults, inner...)
		switch {
		case isEmpty(value) || before == nil || after == nil:
		case kindOf(value) == kindOf(before) && kindOf(value) != kindOf(after):
			changes = append(changes, valueChange{path: inner, newKind: kindOf(after)})
		default:
			changes = append(changes, c.changedKinds(manifest.Map(value), inner)...)
		}
	}
	return changes
}

// describe puts a change into words. behind are the addon's pins that stay at the older version.
func (v valueChange) describe(pin model.Pin, behind []model.Pin) Value {
	value := Value{
		Addon:      pin.Addon,
		Path:       v.path.String(),
		LikelyName: v.likelyName.String(),
		Position:   placeOf(pin.Values, v.path),
		Clusters:   []string{pin.Cluster},
	}
	const rewrite = "rewrite it as the chart's values.yaml shows"
	switch {
	case v.outermost == nil:
		value.Message = "is now a " + v.newKind
		value.Hint = rewrite
	case v.likelyName == nil:
		value.Message = "is no longer read"
		value.Hint = "remove it"
	case v.newKind == "":
		value.Message = "is no longer read; it is likely " + value.LikelyName + " now"
		value.Hint = "rename it"
	default:
		value.Message = "is no longer read; it is likely " + value.LikelyName + " now, a " + v.newKind
		value.Hint = rewrite
	}
	sharesLine := func(other model.Pin) bool { return placeOf(other.Values, v.path) == value.Position }
	if slices.ContainsFunc(behind, sharesLine) {
		value.Unset, value.Set = v.inOverride(merged(pin.Values))
		value.Hint = "other clusters still need that line, so unset it in the override"
		if value.Unset == "" {
			value.Hint = "other clusters still need that line, so set it anew in the override"
		}
	}
	return value
}

// inOverride returns the key to unset and the field to set, to make the change for some clusters only.
func (v valueChange) inOverride(values map[string]any) (unset, set string) {
	// A key inside a list can only be changed with the list.
	for n := 1; n < len(v.path); n++ {
		if manifest.List(values, v.path[:n]...) != nil {
			return "", assignment(v.path[:n])
		}
	}
	switch {
	case v.outermost == nil:
		return "", assignment(v.path)
	case v.likelyName == nil:
		return v.outermost.String(), ""
	}
	return v.outermost.String(), assignment(v.likelyName)
}

func assignment(path model.Path) string {
	labels := []string{"values"}
	for _, key := range path {
		labels = append(labels, cuetext.Label(key))
	}
	return strings.Join(labels, ": ") + ": <your value>"
}

// placeOf returns where the last layer that has a key sets it, or no position.
func placeOf(layers []model.Layer, path model.Path) model.Position {
	for _, layer := range slices.Backward(layers) {
		_, hasKey := manifest.Map(layer.Values, path[:len(path)-1]...)[path[len(path)-1]]
		if hasKey {
			return layer.Origin.At(path...)
		}
	}
	return model.Position{}
}

func merged(layers []model.Layer) (values map[string]any) {
	for _, layer := range layers {
		values = manifest.Merge(values, layer.Values)
	}
	return values
}

func below(path model.Path, key string) model.Path { return append(slices.Clip(path), key) }

func hasPrefix(path, prefix model.Path) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}
