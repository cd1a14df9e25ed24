package reads

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// layers returns the terms of a value with all that is merged into them.
func (a *analysis) layers(v value) value {
	if len(v) == 1 {
		if t := contents(v[0]); t == nil || len(t.bases) == 0 {
			return v
		}
	}
	a.walks++
	var all value
	var add func(value)
	add = func(v value) {
		a.steps += len(v)
		for _, each := range v {
			if t := contents(each); t == nil {
				all = append(all, each)
			} else if t.lastWalk != a.walks {
				t.lastWalk = a.walks
				all = append(all, each)
				add(t.bases)
			}
		}
	}
	add(v)
	return all
}

// field looks up one key.
func (a *analysis) field(v value, name string) value {
	var found value
	for _, each := range a.layers(v) {
		switch each := each.(type) {
		case literal:
			found = a.union(found, anyScalar)
		case files:
			found = a.union(found, value{each})
		case *table:
			found = a.union(found, each.fields[name], each.others)
		case *place:
			found = a.union(found, value{each.child(name)}, each.fields[name], each.others)
			if each.any != nil && each.any.written {
				found = a.union(found, value{each.any})
			}
		}
	}
	return found
}

// elements looks up every key or item.
func (a *analysis) elements(v value) value {
	var found value
	for _, each := range a.layers(v) {
		t := contents(each)
		if t == nil {
			found = a.union(found, anyScalar)
			continue
		}
		if a.guessing && isAllValues(each) {
			continue
		}
		if p, ok := each.(*place); ok {
			found = a.union(found, value{p.anyChild()}, p.writtenChildren())
		}
		found = a.union(found, t.others)
		for _, name := range slices.Sorted(maps.Keys(t.fields)) {
			found = a.union(found, t.fields[name])
		}
	}
	return found
}

func (p *place) writtenChildren() value {
	if !p.written {
		return nil
	}
	var children value
	for _, name := range slices.Sorted(maps.Keys(p.named)) {
		if p.named[name].written {
			children = append(children, p.named[name])
		}
	}
	return children
}

// keys returns what the keys of a map may be.
func (a *analysis) keys(v value) value {
	var found value
	for _, each := range a.layers(v) {
		t, ok := each.(*table)
		if !ok || len(t.others) > 0 {
			return anyScalar
		}
		for _, name := range slices.Sorted(maps.Keys(t.fields)) {
			found = a.union(found, value{literal(name)})
		}
	}
	return found
}

// index looks up a key that is computed.
func (a *analysis) index(v, key value) value {
	var found value
	for _, name := range key.literals() {
		switch {
		case name == "":
		case !name.isExact():
			found = a.union(found, a.elements(v))
		case strings.Trim(string(name), "0123456789") == "":
			position, _ := strconv.Atoi(string(name))
			found = a.union(found, a.item(v, position))
		default:
			found = a.union(found, a.field(v, string(name)))
		}
	}
	return found
}

// item looks up one item of a list. The position -1 is the last.
func (a *analysis) item(v value, position int) value {
	var found value
	for _, each := range v {
		if list, ok := each.(*table); ok && len(list.items) > max(position, 0) {
			found = a.union(found, list.items[(position+len(list.items))%len(list.items)])
		} else {
			found = a.union(found, a.elements(value{each}))
		}
	}
	return found
}

func (a *analysis) newTable() *table { return &table{createdAt: a.steps} }

// copyOf returns a map that can be changed without changing v.
func (a *analysis) copyOf(v value) value { return value{&table{createdAt: a.steps, bases: v}} }

func (a *analysis) listOf(elements value) value {
	return value{&table{createdAt: a.steps, others: elements}}
}

func (a *analysis) orderedList(items []value) *table {
	return &table{createdAt: a.steps, items: items, others: a.union(nil, items...)}
}

// store adds v under a key, and reports whether the table gained anything.
func (a *analysis) store(t *table, key, v value) (changed bool) {
	for _, name := range key.literals() {
		if !name.isExact() {
			changed = a.add(&t.others, v) || changed
			continue
		}
		if t.fields == nil {
			t.fields = map[string]value{}
		}
		field := t.fields[string(name)]
		changed = a.add(&field, v) || changed
		t.fields[string(name)] = field
	}
	return changed
}

func (a *analysis) add(to *value, v value) (changed bool) {
	before := len(*to)
	*to = a.union(*to, v)
	return len(*to) > before
}

// change puts v into each map that target may be. If target is no known map, v
// can no longer be tracked, so all of it counts as used.
func (a *analysis) change(target, v value, put func(*table) bool) {
	kept := false
	for _, each := range target {
		t := contents(each)
		if t == nil {
			continue
		}
		kept = true
		if put(t) {
			if t.isShared || t.isContext || isPlace(each) {
				a.sharedChanges++
				share(v)
			}
			a.oldestChanged = min(a.oldestChanged, t.createdAt)
			for p, _ := each.(*place); p != nil; p = p.parent {
				p.written = true
			}
		}
	}
	if !kept {
		a.use(v)
	}
}

func (a *analysis) merge(target, source value) {
	a.change(target, source, func(t *table) bool { return a.add(&t.bases, source) })
}

// share marks the maps in v as visible to every template.
func share(v value) {
	for _, each := range v {
		if t, ok := each.(*table); ok && !t.isShared && !t.isContext {
			t.isShared = true
			share(t.bases)
			share(t.others)
			for _, field := range t.fields {
				share(field)
			}
		}
	}
}
