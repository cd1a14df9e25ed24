package reads

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"text/template/parse"
)

const (
	// maxRecursion is how many calls of one template are followed within each other.
	maxRecursion = 2
	// maxShape is the size of the largest argument whose call is remembered.
	maxShape = 2048
)

type callKey struct {
	tree  *parse.Tree
	chart *chart
	shape string
}

type callResult struct {
	output        value
	sharedChanges int
	guessed       bool
}

// include follows every template that a name may stand for.
func (a *analysis) include(name, argument value) value {
	var output value
	for _, pattern := range name.literals() {
		names := a.templateNames(pattern)

		// Where the user names the template, a wrong guess must not hide every typo.
		wasGuessing := a.guessing
		a.guessing = wasGuessing || pattern == unknown
		found := false
		for _, name := range names {
			for _, tree := range a.definitions(name) {
				output = a.union(output, a.follow(tree, argument))
				found = true
			}
		}
		a.guessing = wasGuessing

		if !found || pattern == unknown {
			a.handOver(argument)
			output = a.union(output, anyScalar)
		}
	}
	return output
}

// templateNames returns the names of the templates that a pattern may stand for.
func (a *analysis) templateNames(pattern literal) []string {
	if pattern.isExact() || a.guessing {
		return []string{string(pattern)}
	}
	defined := a.charts[0].defined
	a.steps += len(defined)
	names := slices.Sorted(maps.Keys(defined))
	return slices.DeleteFunc(names, func(name string) bool { return !pattern.matches(name) })
}

// definitions returns the template of a name that wins, and the one that does when other subcharts are off.
func (a *analysis) definitions(name string) []*parse.Tree {
	winner, own := a.charts[0].defined[name], a.current.defined[name]
	switch {
	case winner == nil:
		return nil
	case own == nil || own == winner:
		return []*parse.Tree{winner}
	}
	return []*parse.Tree{winner, own}
}

// follow runs a template, unless it has run on a like argument and nothing that
// it can see has changed since. For a guess, any earlier run will do.
func (a *analysis) follow(tree *parse.Tree, argument value) value {
	if a.active[tree] >= maxRecursion {
		a.handOver(argument)
		return anyScalar
	}

	shape := a.appendShape(make([]byte, 0, 128), argument)
	key := callKey{tree, a.current, string(shape)}
	if known, ok := a.calls[key]; ok && (a.guessing || !known.guessed && known.sharedChanges == a.sharedChanges) {
		return known.output
	}

	result := callResult{sharedChanges: a.sharedChanges, guessed: a.guessing}
	a.active[tree]++
	changed := a.changesOlderMaps(func() { result.output = a.run(tree, argument) })
	a.active[tree]--
	if !changed && len(shape) <= maxShape {
		a.calls[key] = result
	}
	return result.output
}

// changesOlderMaps reports whether work changes a map that it did not make.
func (a *analysis) changesOlderMaps(work func()) bool {
	start, oldest := a.steps, a.oldestChanged
	a.steps++
	a.oldestChanged = math.MaxInt
	work()
	changed := a.oldestChanged <= start
	a.oldestChanged = min(oldest, a.oldestChanged)
	return changed
}

// appendShape writes bytes that are the same for values that no template can tell apart. It stops past maxShape.
func (a *analysis) appendShape(shape []byte, v value) []byte {
	number := func(kind byte, n int) { shape = binary.AppendVarint(append(shape, kind), int64(n)) }
	text := func(s string) {
		number('s', len(s))
		shape = append(shape, s...)
	}
	number('v', len(v))
	for _, each := range v {
		a.steps++
		if len(shape) > maxShape {
			break
		}
		if l, ok := each.(literal); ok {
			text(string(l))
			continue
		}
		t, ok := each.(*table)
		if !ok || t.isContext || t.isShared {
			if a.termIDs[each] == 0 {
				a.termIDs[each] = len(a.termIDs) + 1
			}
			number('#', a.termIDs[each])
			continue
		}
		number('t', len(t.fields))
		for _, name := range slices.Sorted(maps.Keys(t.fields)) {
			text(name)
			shape = a.appendShape(shape, t.fields[name])
		}
		number('l', len(t.items))
		for _, part := range append([]value{t.bases, t.others}, t.items...) {
			shape = a.appendShape(shape, part)
		}
	}
	return shape
}
