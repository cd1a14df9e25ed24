package engine

import (
	"maps"
	"path"
	"reflect"
	"slices"
)

// Keys stands in for sprig's keys.
func (c Call) Keys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		own := slices.Sorted(maps.Keys(dict))
		if !c.site.unordered {
			own = reorder(c, MapOrder, own)
		}
		keys = append(keys, own...)
	}
	return keys
}

// Values stands in for sprig's values.
func (c Call) Values(dict map[string]any) []any {
	values := []any{}
	for _, key := range c.Keys(dict) {
		values = append(values, dict[key])
	}
	return values
}

// distinctFiles prepares the receiver of AsConfig or AsSecrets. In Helm those go by base name,
// and of two files with the same one keep whichever the map gives last.
func (c Call) distinctFiles(receiver reflect.Value) reflect.Value {
	c.frame.needs(receiver, ".Files")
	if !receiver.IsValid() {
		return receiver
	}
	all, ok := receiver.Interface().(files)
	if !ok {
		return receiver
	}
	byBase := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		byBase[path.Base(name)] = append(byBase[path.Base(name)], name)
	}
	distinct := files{}
	for _, names := range byBase {
		chosen := reorder(c, MapOrder, names)[0]
		distinct[chosen] = all[chosen]
	}
	return reflect.ValueOf(distinct)
}
