package reads

import (
	"cmp"
	"slices"
	"text/template/parse"
)

// frame is one call of a template.
type frame struct {
	*analysis
	variables []variable
	// jumped is set after a break or continue, when an assignment may be skipped.
	jumped bool
	// knownString is the place that the branch being followed has shown to be a string, if any.
	knownString term
}

type variable struct {
	name  string
	value value
}

// run follows a template and returns its output.
func (a *analysis) run(tree *parse.Tree, dot value) value {
	f := &frame{analysis: a, variables: []variable{{"$", dot}}}
	return f.list(tree.Root, dot)
}

// find returns the index of a variable, or that of "$" for one that only a branch not taken declares.
func (f *frame) find(name string) int {
	i := len(f.variables) - 1
	for i > 0 && f.variables[i].name != name {
		i--
	}
	return i
}

func (f *frame) set(name string, v value, isAssignment bool) {
	if !isAssignment {
		f.variables = append(f.variables, variable{name, v})
		return
	}
	i := f.find(name)
	if f.jumped {
		v = f.union(f.variables[i].value, v)
	}
	// Branches share the slice that they started from.
	f.variables = slices.Clone(f.variables)
	f.variables[i].value = v
}

// either returns the variables after one of two paths.
func (f *frame) either(one, other []variable) []variable {
	if &one[0] == &other[0] {
		return one
	}
	joined := slices.Clone(one)
	for i := range joined {
		joined[i].value = f.union(one[i].value, other[i].value)
	}
	return joined
}

// list follows a block, whose own variables end with it.
func (f *frame) list(list *parse.ListNode, dot value) value {
	output := noOutput
	if list == nil {
		return output
	}
	outer := len(f.variables)
	for _, node := range list.Nodes {
		f.steps++
		if f.gaveUp() {
			break
		}
		output = f.concat(output, f.node(node, dot))
	}
	f.variables = f.variables[:outer]
	return output
}

func (f *frame) node(node parse.Node, dot value) value {
	switch node := node.(type) {
	case *parse.TextNode:
		if len(node.Text) > maxLiteralLength {
			return anyScalar
		}
		return value{literal(node.Text)}
	case *parse.ActionNode:
		if result := f.pipeline(node.Pipe, dot); len(node.Pipe.Decl) == 0 {
			return result
		}
	case *parse.IfNode:
		return f.branch(&node.BranchNode, dot)
	case *parse.WithNode:
		return f.branch(&node.BranchNode, dot)
	case *parse.RangeNode:
		return f.loop(node, dot)
	case *parse.TemplateNode:
		return f.include(value{literal(node.Name)}, f.evaluate(node.Pipe, dot))
	case *parse.BreakNode, *parse.ContinueNode:
		f.jumped = true
		return anyScalar
	}
	return noOutput
}

// branch follows both sides of an if or a with.
func (f *frame) branch(node *parse.BranchNode, dot value) value {
	outer := len(f.variables)
	inner := f.pipeline(node.Pipe, dot)
	test(inner)
	if node.NodeType == parse.NodeIf {
		inner = dot
	}
	known := f.knownString
	f.knownString = cmp.Or(f.provenString(node.Pipe, dot), known)
	before := f.variables
	output := f.list(node.List, inner)
	taken := f.variables
	f.variables, f.knownString = before, known
	output = f.union(output, f.list(node.ElseList, dot))
	f.variables = f.either(taken, f.variables)[:outer]
	return output
}
