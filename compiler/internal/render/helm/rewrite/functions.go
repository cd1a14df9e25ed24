package rewrite

import (
	"slices"
	"strings"
	"text/template/parse"
)

// Intercepted reports whether calls of a template function go to the probe.
func Intercepted(function string) bool {
	switch function {
	case "randAlpha", "randAlphaNum", "randAscii", "randNumeric", "randBytes", "randInt", "shuffle", "uuidv4",
		"bcrypt", "htpasswd", "encryptAES", "genPrivateKey", "genCA", "genCAWithKey",
		"genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey",
		"now", "ago", "date", "dateInZone", "date_in_zone", "htmlDate", "htmlDateInZone",
		"toDate", "mustToDate", "durationRound",
		"keys", "values",
		"until", "untilStep", "seq", "repeat", "indent", "nindent", "replace", "join",
		"regexReplaceAll", "regexReplaceAllLiteral", "mustRegexReplaceAll", "mustRegexReplaceAllLiteral",
		"merge", "mergeOverwrite", "mustMerge", "mustMergeOverwrite", "deepCopy", "mustDeepCopy",
		"tpl", "required", "fail", "toYaml", "fromYaml":
		return true
	}
	return NeedsHelm4(function)
}

// NeedsHelm4 reports whether a template function is one that Helm 3 lacks.
func NeedsHelm4(function string) bool { return function == "mustToYaml" || function == "mustToToml" }

// MethodFor returns the name of the probe's method for an intercepted function.
func MethodFor(function string) string {
	switch function {
	case "date_in_zone":
		return "DateInZone"
	case "mustRegexReplaceAll", "mustRegexReplaceAllLiteral":
		return strings.TrimPrefix(function, "must")
	}
	return strings.ToUpper(function[:1]) + function[1:]
}

// isHarmless reports whether a call's literal arguments keep its result small.
func isHarmless(function string, arguments []parse.Node) bool {
	const few = 32
	switch {
	case len(arguments) > 0 && (function == "indent" || function == "nindent"):
		width, ok := arguments[0].(*parse.NumberNode)
		return ok && width.IsInt && width.Int64 <= few
	case len(arguments) > 0 && function == "join":
		separator, ok := arguments[0].(*parse.StringNode)
		return ok && len(separator.Text) <= few
	case len(arguments) > 1 && function == "replace":
		replacement, ok := arguments[1].(*parse.StringNode)
		return ok && len(replacement.Text) <= 1
	}
	return false
}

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
// The value that is piped in comes after the arguments that are written.
func walksArgument(function string, arguments []parse.Node, index int) bool {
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
	case "eq", "ne":
		// Two maps or lists are printed into the error that they cannot be compared.
		return len(arguments) > 2 || !slices.ContainsFunc(arguments, isLiteral)
	}
	return encodes(function) && !Intercepted(function)
}

// grows reports whether a function's result can be much larger than any of its arguments.
func grows(function string) bool {
	switch function {
	case "print", "printf", "println", "cat", "concat", "join", "b64enc", "b32enc", "wrapWith",
		"regexReplaceAll", "regexReplaceAllLiteral", "mustRegexReplaceAll", "mustRegexReplaceAllLiteral":
		return true
	}
	return encodes(function) && !Intercepted(function)
}

// givesText names common functions whose result needs no check before it is walked.
func givesText(function string) bool {
	switch function {
	case "include", "tpl", "toYaml", "mustToYaml", "toJson", "toString", "printf", "join", "b64enc", "trimSuffix",
		"replace", "indent", "nindent", "quote", "trim", "trunc", "sha256sum":
		return true
	}
	return false
}
