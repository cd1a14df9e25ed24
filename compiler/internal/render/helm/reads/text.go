package reads

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

func isOnly(v value, text literal) bool {
	if len(v) != 1 {
		return false
	}
	only, ok := v[0].(literal)
	return ok && only == text
}

func everyLiteral(v value, test func(literal) bool) bool {
	return len(v) > 0 && !slices.ContainsFunc(v, func(t term) bool {
		text, ok := t.(literal)
		return !ok || !test(text)
	})
}

func isExact(v value) bool { return everyLiteral(v, literal.isExact) }

func isBlank(v value) bool {
	return everyLiteral(v, func(text literal) bool { return strings.TrimSpace(string(text)) == "" })
}

// join returns each string of first followed by each of second.
func join(first, second value) value {
	heads := first.literals()
	tails := second.literals()
	if len(heads)*len(tails) > maxLiterals {
		return anyScalar
	}
	var joined value
	for _, head := range heads {
		for _, tail := range tails {
			if text := term(newLiteral(string(head + tail))); !slices.Contains(joined, text) {
				joined = append(joined, text)
			}
		}
	}
	return joined
}

// print follows the function of that name, which may put a space between what are not strings.
func (a *analysis) print(args []value) value {
	if len(args) == 1 {
		return args[0]
	}
	text := noOutput
	for _, arg := range args {
		a.use(arg)
		text = join(text, arg)
	}
	return text
}

var verb = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[^a-zA-Z%]*[a-zA-Z%]`) })

func (a *analysis) printf(format value, args []value) value {
	if len(args) == 1 && (isOnly(format, "%s") || isOnly(format, "%v")) {
		return args[0]
	}
	a.useAll(args)
	if len(format) != 1 || !isExact(format) {
		return anyScalar
	}
	layout := string(format.literals()[0])
	text := noOutput
	end := 0
	for i, span := range verb().FindAllStringIndex(layout, -1) {
		if name := layout[span[0]:span[1]]; i >= len(args) || name != "%s" && name != "%v" && name != "%d" {
			return anyScalar
		}
		text = join(text, value{literal(layout[end:span[0]])})
		text = join(text, args[i])
		end = span[1]
	}
	return join(text, value{literal(layout[end:])})
}

// convert applies a function to the strings of a value, and leaves its maps.
func (a *analysis) convert(v value, function func(string) string) value {
	var converted value
	for _, each := range v {
		if text, ok := each.(literal); ok {
			each = literal(function(string(text)))
		}
		converted = a.union(converted, value{each})
	}
	return converted
}

// split keeps the parts in order, as charts walk a dotted path with them.
func (a *analysis) split(separator, text value) value {
	a.use(text)
	if len(separator) != 1 || !isExact(separator) {
		return anyScalar
	}
	var lists value
	for _, each := range text.literals() {
		if !each.isExact() {
			lists = a.union(lists, anyScalar)
			continue
		}
		var items []value
		for part := range strings.SplitSeq(string(each), string(separator.literals()[0])) {
			items = append(items, value{literal(part)})
		}
		lists = append(lists, a.orderedList(items))
	}
	return lists
}
