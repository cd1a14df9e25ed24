// Package plain copies and compares Helm values without reflection, which
// would cost more than running the templates.
package plain

import (
	"maps"
	"math"
	"reflect"
	"slices"
)

// Copy copies the maps and lists of a value, at every depth.
func Copy(value any) any { return CopyWith(value, Copy) }

// CopyWith copies a map or list, and passes each of its items through copyItem.
// It returns anything else as it is.
func CopyWith(value any, copyItem func(any) any) any {
	switch value := value.(type) {
	case map[string]any:
		copied := maps.Clone(value)
		for key, item := range value {
			if _, isString := item.(string); !isString {
				copied[key] = copyItem(item)
			}
		}
		return copied
	case []any:
		copied := slices.Clone(value)
		for i, item := range value {
			copied[i] = copyItem(item)
		}
		return copied
	}
	return value
}

// CopyShared is Copy, but a map that stands in several places stays one map.
// Helm leaves those deep under "global" so, and templates can change them.
func CopyShared(values map[string]any) map[string]any {
	copies := map[uintptr]any{}
	var copyItem func(any) any
	copyItem = func(value any) any {
		table, isMap := value.(map[string]any)
		if !isMap {
			return CopyWith(value, copyItem)
		}
		if copies[Address(table)] == nil {
			copies[Address(table)] = CopyWith(table, copyItem)
		}
		return copies[Address(table)]
	}
	return copyItem(values).(map[string]any)
}

// Address tells maps apart, for as long as they are in use.
func Address(table map[string]any) uintptr { return reflect.ValueOf(table).Pointer() }

// Equal reports whether two values are the same, and hold only what YAML decodes to.
func Equal(a, b any) bool { return EqualWith(a, b, Equal) }

// EqualWith is Equal, but compares the items of a map or list by equalItems.
func EqualWith(a, b any, equalItems func(a, b any) bool) bool {
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && (a == nil) == (b == nil) && maps.EqualFunc(a, b, equalItems)
	case []any:
		b, ok := b.([]any)
		return ok && (a == nil) == (b == nil) && slices.EqualFunc(a, b, equalItems)
	case float64:
		b, ok := b.(float64)
		return ok && math.Float64bits(a) == math.Float64bits(b)
	case nil, string, bool, int, int64:
		return a == b
	}
	return false
}
