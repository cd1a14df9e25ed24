package fleet

import (
	"reflect"
	"slices"
	"strconv"

	"cuelang.org/go/cue"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/lists"
)

// override is an entry of an addon's overrides.
type override struct {
	index    int
	value    cue.Value
	selector Selector
}

// overrideList finds the overrides that select a cluster without trying them all.
type overrideList struct {
	// byLabel has an override under each value that one label of its selector may have. others has the rest.
	byLabel map[labelValue][]override
	others  []override
}

type labelValue struct{ label, value string }

func (o *overrideList) add(entry override) {
	label, isFound := entry.selector.narrowestLabel(func(label, value string) int {
		return len(o.byLabel[labelValue{label, value}])
	})
	if !isFound {
		o.others = append(o.others, entry)
		return
	}
	for _, value := range lists.SortedSet(entry.selector[label].In) {
		key := labelValue{label, value}
		o.byLabel[key] = append(o.byLabel[key], entry)
	}
}

// matching returns the overrides that select a cluster, in order.
func (o *overrideList) matching(labels map[string]string) []override {
	matching := slices.Clone(o.others)
	for label, value := range labels {
		matching = append(matching, o.byLabel[labelValue{label, value}]...)
	}
	matching = slices.DeleteFunc(matching, func(entry override) bool { return !entry.selector.Matches(labels) })
	slices.SortFunc(matching, func(a, b override) int { return a.index - b.index })
	return matching
}

// fixedOverrides returns the overrides of an addon as it is written, or nil unless every selector is known.
func fixedOverrides(addon cue.Value) *overrideList {
	list := child(addon, "overrides")
	entries, isList := export(list, 1).([]any)
	if !isList {
		return nil
	}
	fixed := &overrideList{byLabel: map[labelValue][]override{}}
	for i := range entries {
		entry := override{index: i, value: child(list, strconv.Itoa(i))}
		if !peekValue(&entry.selector, child(entry.value, "selector")) {
			return nil
		}
		fixed.add(entry)
	}
	return fixed
}

// matchingOverrides returns the overrides that select the cluster.
// They are those of the addon as filled in, since an `if` may add to the list.
func (l *loader) matchingOverrides(d *definition, addon filledAddon, where scope) (matching []override, ok bool) {
	if addon.overrides != nil {
		return addon.overrides.matching(where.cluster.Labels), true
	}
	list := child(addon.value, "overrides")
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
		entry := override{index: i, value: child(list, strconv.Itoa(i))}
		if !l.readSelector(&entry.selector, child(entry.value, "selector"), extend(entry.path(d), "selector"), where) {
			return nil, false
		}
		if entry.selector.Matches(where.cluster.Labels) {
			matching = append(matching, entry)
		}
	}
	return matching, true
}

func (o override) path(d *definition) model.Path {
	return extend(d.path, "overrides", strconv.Itoa(o.index))
}

func indexesOf(overrides []override) []int {
	var indexes []int
	for _, each := range overrides {
		indexes = append(indexes, each.index)
	}
	return indexes
}

// overridesWithParams matches the overrides again, as params may have added
// some. Those may set anything but params, or the evaluation might never end.
func (l *loader) overridesWithParams(
	d *definition, addon filledAddon, params map[string]any, where scope,
) ([]override, bool) {
	matching, ok := l.matchingOverrides(d, addon, where)
	if !ok {
		return nil, false
	}
	layers, ok := l.paramLayers(d, matching, where)
	if ok && !reflect.DeepEqual(params, mergeParams(layers)) {
		const hint = "derive the value in params itself"
		ok = l.reject(where, extend(d.path, "overrides"), hint,
			"the params that the overrides of %s set cannot depend on params", where.addon)
	}
	return matching, ok
}
