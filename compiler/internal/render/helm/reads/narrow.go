package reads

import (
	"slices"
	"text/template/parse"
)

// Many charts take either a string or a map for a value, and print it only when
// it is a string. That must not count as using all of the map.

// provenString returns the place that a condition shows to be a string, or nil.
// It knows `kindIs "string" x` and `eq (kindOf x) "string"`, and their like with type.
func (f *frame) provenString(condition *parse.PipeNode, dot value) term {
	function, args := asCall(condition)
	if len(args) != 2 || !slices.ContainsFunc(args, isWordString) {
		return nil
	}
	subject := args[0]
	if isWordString(subject) {
		subject = args[1]
	}

	inner, innerArgs := asCall(subject)
	asksForKind := (inner == "kindOf" || inner == "typeOf") && len(innerArgs) == 1
	if function == "eq" && asksForKind {
		subject = innerArgs[0]
	} else if function != "kindIs" && function != "typeIs" {
		return nil
	}
	if v := f.operand(subject, dot); len(v) == 1 && isPlace(v[0]) {
		return v[0]
	}
	return nil
}

func asCall(node parse.Node) (function string, args []parse.Node) {
	pipe, ok := node.(*parse.PipeNode)
	if !ok || len(pipe.Cmds) != 1 {
		return "", nil
	}
	words := pipe.Cmds[0].Args
	if name, ok := words[0].(*parse.IdentifierNode); ok {
		return name.Ident, words[1:]
	}
	return asCall(words[0]) // it may be in parentheses
}

func isWordString(node parse.Node) bool {
	text, ok := node.(*parse.StringNode)
	return ok && text.Text == "string"
}

// narrowed returns a scalar for a place that is a string in this branch.
func (f *frame) narrowed(v value) value {
	if len(v) == 1 && v[0] == f.knownString {
		return anyScalar
	}
	return v
}
