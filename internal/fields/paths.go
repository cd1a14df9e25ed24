package fields

import (
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// Paths returns the fields that differ, without their values. Unlike Compare it
// matches list items by position, and names a list whose length changes as a whole.
func Paths(before, after map[string]any) []model.Path {
	if reflect.DeepEqual(before, after) {
		return nil
	}
	return pathsBelow(nil, before, after)
}

// pathsBelow takes two values that differ.
func pathsBelow(path model.Path, before, after any) []model.Path {
	oldItems, _ := before.([]any)
	newItems, _ := after.([]any)
	children := differingChildren(before, after)
	if len(children) == 0 || len(oldItems) != len(newItems) {
		return []model.Path{path}
	}
	var paths []model.Path
	for _, each := range children {
		paths = append(paths, pathsBelow(append(slices.Clip(path), each.step), each.before, each.after)...)
	}
	return paths
}

// FirstChanged returns the first field that both bodies have with different values,
// as deep down as both have it. It matches list items by position. The path is empty if there is no such field.
func FirstChanged(before, after any) model.Path {
	for _, each := range differingChildren(before, after) {
		if !each.added && each.after != nil {
			return append(model.Path{each.step}, FirstChanged(each.before, each.after)...)
		}
	}
	return nil
}

// ChangedAt reports whether a field itself differs between two bodies, and not just a field of the map that it holds.
func ChangedAt(before, after any, field model.Path) bool {
	was := manifest.Get(before, field...)
	is := manifest.Get(after, field...)
	bothMaps := manifest.Map(was) != nil && manifest.Map(is) != nil
	return len(field) > 0 && !bothMaps && !reflect.DeepEqual(was, is)
}

// child is an entry of two maps, or the item at one index of two lists.
type child struct {
	// step is the key or the index.
	step          string
	before, after any
	// added and removed say that one side lacks the child, which is not the same as a null.
	added, removed bool
}

// entries pairs the entries of two maps, in the order of their keys.
func entries(before, after map[string]any) []child {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(keys)
	keys = slices.Compact(keys)
	children := make([]child, len(keys))
	for i, key := range keys {
		oldValue, inBefore := before[key]
		newValue, inAfter := after[key]
		children[i] = child{step: key, before: oldValue, after: newValue, added: !inBefore, removed: !inAfter}
	}
	return children
}

// differingChildren compares two maps, or two lists up to the end of the shorter. Other values have no children.
func differingChildren(before, after any) []child {
	var children []child
	switch before := before.(type) {
	case map[string]any:
		if after, isMap := after.(map[string]any); isMap {
			children = entries(before, after)
		}
	case []any:
		after, _ := after.([]any)
		for i := range min(len(before), len(after)) {
			children = append(children, child{step: strconv.Itoa(i), before: before[i], after: after[i]})
		}
	}
	return slices.DeleteFunc(children, func(each child) bool { return reflect.DeepEqual(each.before, each.after) })
}
