package manifest

import (
	"maps"
	"slices"
	"strconv"
)

// Get returns the value at a path of keys and decimal list indexes, or nil.
func Get(value any, path ...string) any {
	for _, step := range path {
		switch parent := value.(type) {
		case map[string]any:
			value = parent[step]
		case []any:
			i, err := strconv.Atoi(step)
			if err != nil || i < 0 || i >= len(parent) {
				return nil
			}
			value = parent[i]
		default:
			return nil
		}
	}
	return value
}

// String returns the string at a path, or "".
func String(value any, path ...string) string {
	text, _ := Get(value, path...).(string)
	return text
}

// Map returns the map at a path, or nil.
func Map(value any, path ...string) map[string]any {
	fields, _ := Get(value, path...).(map[string]any)
	return fields
}

// List returns the list at a path, or nil.
func List(value any, path ...string) []any {
	items, _ := Get(value, path...).([]any)
	return items
}

// Strings returns the strings of the list at a path.
func Strings(value any, path ...string) []string {
	var texts []string
	for _, item := range List(value, path...) {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// StringMap returns the entries of the map at a path whose values are strings.
func StringMap(value any, path ...string) map[string]string {
	var texts map[string]string
	for key, item := range Map(value, path...) {
		if text, ok := item.(string); ok {
			if texts == nil {
				texts = map[string]string{}
			}
			texts[key] = text
		}
	}
	return texts
}

// With returns body with a value set at a path of keys. It copies the maps on
// that path and shares the rest.
func With(body map[string]any, value any, path ...string) map[string]any {
	changed := make(map[string]any, len(body)+1)
	maps.Copy(changed, body)
	if len(path) > 1 {
		value = With(Map(body, path[0]), value, path[1:]...)
	}
	changed[path[0]] = value
	return changed
}

// Merge layers values as Helm does: later wins, maps merge and lists replace.
// A null is kept, so that it can go on to delete a default. The result shares
// parts with the layers, which are not changed.
func Merge(layers ...map[string]any) map[string]any {
	merged := map[string]any{}
	for _, layer := range layers {
		for key, value := range layer {
			upper, isMap := value.(map[string]any)
			if lower, wasMap := merged[key].(map[string]any); isMap && wasMap {
				value = Merge(lower, upper)
			}
			merged[key] = value
		}
	}
	return merged
}

// WithoutNulls returns the maps of a merged value with their null entries deleted.
func WithoutNulls(values map[string]any) map[string]any {
	kept := make(map[string]any, len(values))
	for key, value := range values {
		if child, isMap := value.(map[string]any); isMap {
			kept[key] = WithoutNulls(child)
		} else if value != nil {
			kept[key] = value
		}
	}
	return kept
}

// Keys returns the keys of the map at a path, sorted.
func Keys(value any, path ...string) []string {
	fields := Map(value, path...)
	keys := slices.AppendSeq(slices.Grow([]string(nil), len(fields)), maps.Keys(fields))
	slices.Sort(keys)
	return keys
}
