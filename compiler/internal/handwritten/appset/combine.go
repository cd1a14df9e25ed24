package appset

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// children returns the generators of a matrix or merge.
func (e *expansion) children(g generator) ([]generator, bool) {
	if g.depth > 1 {
		e.invalid(g.path, "", "matrix and merge generators nest only one level deep")
		return nil, false
	}
	var children []generator
	for i, spec := range manifest.List(g.spec, "generators") {
		child := g
		child.spec = manifest.Map(spec)
		child.path = extend(g.path, "generators", strconv.Itoa(i))
		child.depth++
		children = append(children, child)
	}
	return children, true
}

func (e *expansion) matrix(g generator) ([]row, bool) {
	children, ok := e.children(g)
	if ok && len(children) != 2 {
		const hint = "for a third, make one of the two a matrix itself"
		e.invalid(extend(g.path, "generators"), hint,
			"a matrix takes exactly two generators, and this has %d", len(children))
	}
	if len(children) != 2 {
		return nil, false
	}
	generated, ok := e.generate(children[0])
	var firsts, rows []row
	for _, each := range generated {
		firsts = append(firsts, e.fitted(each, children[1])...)
	}
	for _, first := range firsts {
		second := children[1]
		spec, rendered := e.renderSecond(second.spec, second.path, first)
		if !rendered {
			continue
		}
		second.spec = manifest.Map(spec)
		second.outer = overlay(first.parameters, g.outer)
		seconds, known := e.generate(second)
		for _, each := range seconds {
			if key := conflictingKey(first.parameters, each.parameters); key != "" && !e.goTemplate() {
				const hint = "rename one of them; for two git generators, set pathParamPrefix"
				e.invalid(g.path, hint, "both generators of the matrix give %s, with different values", key)
				return nil, false
			}
			rows = append(rows, joinRows(first, each))
		}
		if !known || !e.withinLimit(g, rows) {
			return nil, false
		}
	}
	return rows, ok
}

// joinRows combines a row of each generator of a matrix. The first wins.
func joinRows(first, second row) row {
	joined := row{
		parameters: overlay(second.parameters, first.parameters),
		label:      first.label + " with " + second.label,
		at:         first.at,
		guessed:    first.guessed || second.guessed,
		standIn:    cmp.Or(first.standIn, second.standIn),
	}
	if joined.at == nil {
		joined.at = second.at
	}
	return joined
}

// conflictingKey returns a key that two flat rows have with different values.
func conflictingKey(a, b map[string]any) string {
	for _, key := range manifest.Keys(a) {
		mine, isText := a[key].(string)
		if theirs, shared := b[key].(string); isText && shared && mine != theirs {
			return key
		}
	}
	return ""
}

func (e *expansion) merge(g generator) ([]row, bool) {
	children, ok := e.children(g)
	keys := manifest.Strings(g.spec, "mergeKeys")
	switch {
	case !ok:
		return nil, false
	case len(children) < 2:
		e.invalid(extend(g.path, "generators"), "",
			"a merge takes two generators or more, and this has %d", len(children))
		return nil, false
	case len(keys) == 0:
		e.invalid(extend(g.path, "mergeKeys"), "add  mergeKeys: [server]", "a merge needs mergeKeys")
		return nil, false
	}
	var rows []row
	var baseIndex map[string]int
	for i, child := range children {
		if i > 0 {
			child.overrides = true
		} else if e.StandIn != nil {
			child.around = e.siblingsOf(children[1:], keys)
			e.standIns = nil
		}
		more, ok := e.generate(child)
		if !ok {
			return nil, false
		}
		index, ok := e.indexRows(more, keys, child.path)
		if !ok {
			return nil, false
		}
		if i == 0 {
			rows, baseIndex = more, index
			continue
		}
		for identity, from := range index {
			if to, found := baseIndex[identity]; found {
				rows[to].parameters = overlay(rows[to].parameters, more[from].parameters)
			}
		}
	}
	return rows, true
}

// indexRows finds each row by the values of the merge keys.
func (e *expansion) indexRows(rows []row, keys []string, path model.Path) (map[string]int, bool) {
	index := map[string]int{}
	for i, each := range rows {
		values := make([]any, len(keys))
		for j, key := range keys {
			values[j] = each.parameters[key]
		}
		identity, _ := json.Marshal(values)
		other, repeated := index[string(identity)]
		if repeated && each.standIn != "" {
			continue
		}
		if repeated {
			hint := "add a key that tells them apart to mergeKeys"
			isNested := func(key string) bool { return strings.Contains(key, ".") }
			if e.goTemplate() && slices.ContainsFunc(keys, isNested) {
				hint = "under goTemplate a merge key cannot be nested; use a top-level one"
			}
			e.invalid(path, hint, "%s and %s have the same merge keys (%s)",
				rows[other].label, each.label, strings.Join(keys, ", "))
			return nil, false
		}
		index[string(identity)] = i
	}
	return index, true
}
