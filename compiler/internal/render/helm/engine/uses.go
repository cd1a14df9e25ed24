package engine

import "text/template/parse"

// use is what becomes of an expression's value.
type use int

const (
	unprinted use = iota
	printed
	// printedAsData goes through toYaml or its like.
	printedAsData
	// unordered goes to a function that takes no notice of a list's order.
	unordered
)

func isLiteral(node parse.Node) bool {
	switch node.Type() {
	case parse.NodeString, parse.NodeNumber, parse.NodeBool, parse.NodeNil:
		return true
	}
	return false
}

func (u use) isPrinted() bool { return u == printed || u == printedAsData }

// argumentUse says what becomes of a function's arguments, given what becomes of its result.
func argumentUse(function string, result use) use {
	switch function {
	case "sortAlpha", "len", "has", "mustHas", "empty":
		return unordered
	case "uniq", "mustUniq", "compact", "mustCompact", "without", "concat":
		if result == unordered {
			return unordered
		}
	case "quote", "squote", "toString", "print", "printf", "println", "cat",
		"b64enc", "b32enc", "sha1sum", "sha256sum",
		"upper", "lower", "title", "trim", "trimAll", "trimPrefix", "trimSuffix", "trunc",
		"replace", "indent", "nindent",
		"urlquery", "html", "js", "int", "int64", "float64", "join":
		if result.isPrinted() {
			return result
		}
	default:
		if result.isPrinted() && encodes(function) {
			return printedAsData
		}
	}
	return unprinted
}

func encodes(function string) bool {
	switch function {
	case "toYaml", "toYamlPretty", "toToml", "toJson", "toPrettyJson", "toRawJson",
		"mustToYaml", "mustToToml", "mustToJson", "mustToPrettyJson", "mustToRawJson":
		return true
	}
	return false
}

// walksArgument reports whether a call may visit all of an argument, which may hold itself.
func walksArgument(function string, index int) bool {
	switch function {
	case "deepCopy", "mustDeepCopy", "toString", "toStrings", "sortAlpha", "toDecimal",
		"quote", "squote", "print", "printf", "println", "cat", "join", "html", "js", "urlquery":
		return true
	case "int", "int64", "float64", "ceil", "floor", "round", "max", "maxf", "min", "minf", "biggest",
		"add", "add1", "addf", "add1f", "sub", "subf", "mul", "mulf", "div", "divf", "mod":
		// What is not a number is printed into an error, which is then dropped.
		return true
	case "slice", "mustSlice":
		return index > 0
	case "dict":
		return index%2 == 0
	}
	return encodes(function) && !weighsItself(function)
}

// grows reports whether a function's result can be much larger than any of its arguments.
func grows(function string) bool {
	switch function {
	case "print", "printf", "println", "cat", "concat", "join", "b64enc", "b32enc", "wrapWith",
		"regexReplaceAll", "regexReplaceAllLiteral", "mustRegexReplaceAll", "mustRegexReplaceAllLiteral":
		return true
	}
	return encodes(function) && !weighsItself(function)
}

func weighsItself(function string) bool { return function == "toYaml" || function == "mustToYaml" }

// passesOn reports whether a function sees no more of an argument than its type and whether it is empty,
// or else tells the recorder itself what it reads. Any other counts as reading all of it.
func passesOn(function string, index int) bool {
	switch function {
	case "include", "tpl", "list", "default", "coalesce", "ternary", "required", "empty", "not",
		"kindIs", "kindOf", "typeIs", "typeOf", "index", "get", "hasKey", "set", "unset":
		return true
	case "dict":
		return index%2 == 1
	}
	return false
}
