package reads

import (
	"maps"
	"slices"
)

// isAllValues reports whether a term is the "$" or the .Values of a chart.
func isAllValues(t term) bool {
	switch t := t.(type) {
	case *table:
		return t.isContext
	case *place:
		return t.isChart
	}
	return false
}

// reach returns the places that a value holds, at any depth, and whether all of a chart's values are among them.
func (a *analysis) reach(v value) (places []*place, all bool) {
	a.walks++
	var visit func(value)
	visit = func(v value) {
		a.steps += len(v)
		for _, each := range v {
			t := contents(each)
			if t == nil || t.lastWalk == a.walks || a.guessing && isAllValues(each) {
				continue
			}
			t.lastWalk = a.walks
			if p, ok := each.(*place); ok {
				places = append(places, p)
				all = all || p.isChart
				visit(p.writtenChildren())
				if p.any != nil && p.any.written {
					visit(value{p.any})
				}
			}
			visit(t.bases)
			visit(t.others)
			for _, field := range t.fields {
				visit(field)
			}
		}
	}
	visit(v)
	return places, all
}

// use notes that all of a value may reach the output.
func (a *analysis) use(v value) {
	if !slices.ContainsFunc(v, holdsValues) {
		return
	}
	places, all := a.reach(v)
	for _, p := range places {
		if all {
			p.dumped = true
		} else {
			p.whole = true
		}
	}
}

func holdsValues(t term) bool { return contents(t) != nil }

// checksum uses a value, unless it is all the values: that restarts pods, and gives no key a meaning.
func (a *analysis) checksum(v value) {
	if _, all := a.reach(v); !all {
		a.use(v)
	}
}

// handOver gives a value to a template that is not followed from here. What
// that template reads through .Values is found elsewhere; the rest is used.
func (a *analysis) handOver(v value) {
	for _, each := range a.layers(v) {
		t, ok := each.(*table)
		if !ok {
			a.useWhole(value{each})
			continue
		}
		a.useWhole(t.others)
		for _, name := range slices.Sorted(maps.Keys(t.fields)) {
			if name == "Subcharts" {
				continue
			}
			for _, held := range t.fields[name] {
				a.handOverField(name, value{held})
			}
		}
	}
}

// handOverField is handOver for one field of the dict that a template is given.
func (a *analysis) handOverField(name string, held value) {
	switch {
	case !slices.ContainsFunc(a.layers(held), isAllValues):
		a.useWhole(held)
	case name == "Values":
		// The template reads these as .Values, which is tracked.
	case !a.hasValuesField(held):
		a.useWhole(held) // the values themselves, under another name
	case !slices.Contains(a.aliases, name):
		a.aliases = append(a.aliases, name)
	}
}

// hasValuesField reports whether v may be a "$", or a dict like it.
func (a *analysis) hasValuesField(v value) bool {
	tables := slices.DeleteFunc(slices.Clone(a.layers(v)), isPlace)
	return len(a.field(tables, "Values")) > 0
}

func isPlace(t term) bool {
	_, ok := t.(*place)
	return ok
}

// useWhole is use for a value that is not merely printed.
func (a *analysis) useWhole(v value) {
	places, _ := a.reach(v)
	for _, p := range places {
		p.whole = true
	}
}

// concat returns the output of one part of a template followed by another. A
// map stays a map while it is all that is printed, as fromYaml may read it back.
func (a *analysis) concat(first, second value) value {
	switch {
	case isOnly(first, ""):
		return second
	case isOnly(second, ""), isOnly(first, unknown) && isOnly(second, unknown):
		return first
	case isExact(first) && isExact(second):
		return join(first, second)
	case isBlank(first):
		return a.padded(second)
	case isBlank(second):
		return a.padded(first)
	}
	a.use(first)
	a.use(second)
	return anyScalar
}

// padded returns v with space around it, which changes its strings and not its maps.
func (a *analysis) padded(v value) value {
	return a.union(anyScalar, slices.DeleteFunc(slices.Clone(v), func(t term) bool { return !holdsValues(t) }))
}
