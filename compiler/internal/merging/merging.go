// Package merging keeps sprig's merge functions from following a map that holds itself.
// They would overflow the stack, which Go cannot recover from.
package merging

import (
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/garboard/garboard/internal/manifest"
)

// ErrEndless ends a merge that would never end.
var ErrEndless = errors.New("a map holds itself, so it cannot be merged")

// Function is sprig's mustMerge or mustMergeOverwrite.
type Function = func(into map[string]any, sources ...map[string]any) (any, error)

// Merge gives the result of merge. It descends into nested maps itself, and leaves each level to merge.
// A check beforehand would not do: a map may hold itself where the merge never goes, or come to do so halfway.
func Merge(merge Function, into map[string]any, sources ...map[string]any) (map[string]any, error) {
	for _, source := range sources {
		if into == nil && source != nil {
			into = map[string]any{}
		}
		if err := mergeLevel(merge, into, source, 0); err != nil {
			return nil, err
		}
	}
	return into, nil
}

func mergeLevel(merge Function, into, source map[string]any, depth int) error {
	if depth > manifest.MaxDepth {
		return ErrEndless
	}
	rest := make(map[string]any, len(source))
	for _, key := range slices.Sorted(maps.Keys(source)) {
		nestedInto := asMap(into[key])
		nestedSource := asMap(source[key])
		if len(nestedInto) == 0 || len(nestedSource) == 0 {
			rest[key] = source[key]
			continue
		}
		if err := mergeLevel(merge, nestedInto, nestedSource, depth+1); err != nil {
			return err
		}
	}
	_, err := merge(into, rest)
	return err
}

// asMap also takes a named type, such as Helm's Values. It returns nil for anything but a map.
func asMap(value any) map[string]any {
	plain := reflect.TypeFor[map[string]any]()
	if reflected := reflect.ValueOf(value); reflected.Kind() == reflect.Map && reflected.CanConvert(plain) {
		return reflected.Convert(plain).Interface().(map[string]any)
	}
	return nil
}
