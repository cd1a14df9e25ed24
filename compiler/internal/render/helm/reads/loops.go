package reads

import (
	"slices"
	"text/template/parse"
)

// loop follows a range: item by item over a list that is known, and otherwise for any item.
func (f *frame) loop(node *parse.RangeNode, dot value) value {
	over := f.evaluate(node.Pipe, dot)
	before := f.variables
	var output, rest value
	var after []variable
	// Each alternative starts from the same variables, and the results are joined.
	alternative := func(follow func() value) {
		f.variables = before
		output = f.union(output, follow())
		if after == nil {
			after = f.variables
		}
		after = f.either(after, f.variables)
	}
	for _, each := range over {
		if list, ok := each.(*table); ok && len(list.items) > 0 && len(list.items) <= maxLiterals {
			alternative(func() value { return f.eachItem(node, list.items) })
		} else {
			rest = append(rest, each)
		}
	}
	if len(rest) > 0 || after == nil {
		alternative(func() value { return f.anyItem(node, rest) })
	}
	if node.ElseList != nil {
		alternative(func() value {
			f.declare(node.Pipe, over, over)
			defer func() { f.variables = f.variables[:len(before)] }()
			return f.list(node.ElseList, dot)
		})
	}
	f.variables = after
	return output
}

func (f *frame) eachItem(node *parse.RangeNode, items []value) value {
	output := noOutput
	for _, item := range items {
		output = f.concat(output, f.iteration(node, anyScalar, item))
	}
	return output
}

// anyItem follows the body once, and again if that changed what the next iteration
// sees. A variable that is still growing then, as in a walk down a path, counts as used in full.
func (f *frame) anyItem(node *parse.RangeNode, over value) value {
	key := f.keys(over)
	item := f.elements(over)
	var output value
	for _, isLast := range []bool{false, true} {
		before := f.variables
		changed := f.changesOlderMaps(func() { output = f.union(output, f.iteration(node, key, item)) })
		f.variables = f.either(before, f.variables)
		for i, old := range before {
			added := f.variables[i].value[len(old.value):]
			if len(added) == 0 {
				continue
			}
			changed = true
			if isLast {
				f.useWhole(slices.DeleteFunc(slices.Clone(added), func(t term) bool { return !isPlace(t) }))
				f.variables[i].value = f.union(f.variables[i].value, anyScalar)
			}
		}
		if !changed {
			break
		}
	}

	if isOnly(output, "") {
		return output
	}
	// The iterations are printed one after another, so fromYaml could not give back any one of their maps.
	f.use(output)
	return anyScalar
}

func (f *frame) iteration(node *parse.RangeNode, key, item value) value {
	outer := len(f.variables)
	f.declare(node.Pipe, key, item)
	output := f.list(node.List, item)
	f.variables = f.variables[:outer]
	return output
}

func (f *frame) declare(pipe *parse.PipeNode, key, item value) {
	for i, variable := range pipe.Decl {
		if i < len(pipe.Decl)-1 {
			f.set(variable.Ident[0], key, pipe.IsAssign)
		} else {
			f.set(variable.Ident[0], item, pipe.IsAssign)
		}
	}
}
