package upgrade

import (
	"maps"
	"reflect"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/fields"
	"github.com/garboard/garboard/internal/manifest"
)

// Default is a default of the chart that has changed, and that the fleet leaves in force.
type Default struct {
	Addon string `json:"addon"`
	fields.Field
	Clusters []string `json:"clusters"`
}

// changedDefaults returns the changes of the defaults that some values neither replace nor turn off.
func (c charts) changedDefaults(values map[string]any) []fields.Field {
	return c.changedBelow(nil, values)
}

// changedBelow compares the defaults in one map. values is the fleet's own part of that map.
func (c charts) changedBelow(path model.Path, values map[string]any) (changes []fields.Field) {
	before := manifest.Map(c.before.Defaults, path...)
	after := manifest.Map(c.after.Defaults, path...)
	isOff := func(defaults map[string]any) bool {
		if own, isSet := values["enabled"]; isSet {
			return own == false
		}
		return defaults["enabled"] == false
	}
	keys := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		inner := below(path, key)
		own, isSet := values[key]
		switch {
		case reflect.DeepEqual(before[key], after[key]), isEmpty(before[key]) && isEmpty(after[key]):
		case isSet && kindOf(own) != "map":
		case isOff(after) && key != "enabled":
		case isMapOrAbsent(before[key]) && isMapOrAbsent(after[key]):
			changes = append(changes, c.changedBelow(inner, manifest.Map(own))...)
		// A key that only one version reads is a setting that came or went, not a changed default.
		case !isSet && isRead(c.before, inner, true) && isRead(c.after, inner, true):
			changes = append(changes, fields.Compare(only(before, inner), only(after, inner))...)
		}
	}
	return changes
}

func isMapOrAbsent(value any) bool { return value == nil || kindOf(value) == "map" }

// only returns values that hold just one key of a map, at its whole path, by which a secret is recognised.
func only(parent map[string]any, path model.Path) map[string]any {
	key := path[len(path)-1]
	part := map[string]any{}
	if parent[key] != nil {
		part[key] = parent[key]
	}
	if len(path) == 1 {
		return part
	}
	return manifest.With(nil, part, path[:len(path)-1]...)
}
