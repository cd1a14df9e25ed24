package fleet

import (
	"reflect"
	"strconv"

	"cuelang.org/go/cue"

	"github.com/garboard/garboard/compiler/model"
)

// matchingOverrides returns the indexes of the overrides that select the cluster.
// value is the addon as filled in, since an `if` may add to the list.
func (l *loader) matchingOverrides(d *definition, value cue.Value, where scope) (matching []int, ok bool) {
	list := child(value, "overrides")
	if !list.Exists() {
		return nil, true
	}
	entries, isList := export(list, 1).([]any)
	if !isList {
		if l.reportAddonErrors(list.Validate(cue.Concrete(true)), d, where) {
			l.check(export(list, 1), shapes().addon.fields["overrides"], extend(d.path, "overrides"), where)
		}
		return nil, false
	}
	for i := range entries {
		var selector Selector
		path := model.Path{"overrides", strconv.Itoa(i), "selector"}
		if !l.readSelector(&selector, lookup(value, path...), extend(d.path, path...), where) {
			return nil, false
		}
		if selector.Matches(where.cluster.Labels) {
			matching = append(matching, i)
		}
	}
	return matching, true
}

// overridesWithParams matches the overrides again, as params may have added
// some. Those may set anything but params, or the evaluation might never end.
func (l *loader) overridesWithParams(d *definition, value cue.Value, params map[string]any, where scope) ([]int, bool) {
	matching, ok := l.matchingOverrides(d, value, where)
	if !ok {
		return nil, false
	}
	layers, ok := l.paramLayers(d, value, matching, where)
	if ok && !reflect.DeepEqual(params, mergeParams(layers)) {
		const hint = "derive the value in params itself"
		ok = l.reject(where, extend(d.path, "overrides"), hint,
			"the params that the overrides of %s set cannot depend on params", where.addon)
	}
	return matching, ok
}
