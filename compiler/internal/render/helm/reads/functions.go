package reads

import (
	"slices"
	"strings"
)

// call follows a template function. One that is not listed uses all of its arguments.
func (a *analysis) call(name string, args []value) value {
	if rest, ok := strings.CutPrefix(name, "must"); ok && rest != "" {
		name = strings.ToLower(rest[:1]) + rest[1:]
	}
	switch name {
	case "dict":
		return a.dict(args)
	case "list", "tuple":
		return value{a.orderedList(args)}
	}
	if len(args) == 0 {
		return anyScalar
	}
	for _, family := range []func(*analysis, string, []value) (value, bool){
		(*analysis).logicFunction, (*analysis).textFunction, (*analysis).mapFunction, (*analysis).listFunction,
	} {
		if result, ok := family(a, name, args); ok {
			return result
		}
	}
	a.useAll(args)
	return anyScalar
}

func (a *analysis) useAll(args []value) {
	for _, arg := range args {
		a.use(arg)
	}
}

func (a *analysis) dict(args []value) value {
	t := a.newTable()
	for pair := range slices.Chunk(args, 2) {
		a.store(t, pair[0], pair[len(pair)-1])
	}
	return value{t}
}

func (a *analysis) logicFunction(name string, args []value) (value, bool) {
	last := args[len(args)-1]
	switch name {
	case "not", "empty", "all", "any":
		test(args...)
		return anyScalar, true
	case "len", "eq", "ne", "kindIs", "kindOf", "typeIs", "typeIsLike", "typeOf":
		inspect(args...)
		return anyScalar, true
	case "and":
		test(args[:len(args)-1]...)
		return a.union(last, anyScalar), true // it gives an earlier argument only if that is empty
	case "or", "default", "coalesce":
		return a.union(nil, args...), true
	case "ternary":
		return a.union(nil, args[:len(args)-1]...), true
	case "required":
		return last, true
	case "fail":
		return noOutput, true
	}
	return nil, false
}

func (a *analysis) textFunction(name string, args []value) (value, bool) {
	first, last := args[0], args[len(args)-1]
	switch name {
	case "include":
		return a.include(first, last), true
	case "tpl":
		a.templated = true
		a.handOver(last)
		return a.union(first, anyScalar), true
	// A map that is written as text stays that map, until the text is used.
	case "toYaml", "toYamlPretty", "toJson", "toPrettyJson", "toRawJson", "toToml", "toString":
		return first, true
	case "fromYaml", "fromYamlArray", "fromJson", "fromJsonArray", "fromToml":
		return a.copyOf(first), true
	case "sha1sum", "sha256sum", "sha512sum", "adler32sum":
		a.checksum(first)
		return anyScalar, true
	case "print":
		return a.print(args), true
	case "printf":
		return a.printf(first, args[1:]), true
	case "trim":
		return a.convert(first, strings.TrimSpace), true
	case "lower":
		a.use(first)
		return a.convert(first, strings.ToLower), true
	case "split", "splitList":
		return a.split(first, last), true
	}
	return nil, false
}

func (a *analysis) mapFunction(name string, args []value) (value, bool) {
	first, last := args[0], args[len(args)-1]
	switch name {
	case "index", "get":
		for _, key := range args[1:] {
			first = a.index(first, key)
		}
		return first, true
	case "hasKey":
		a.index(first, last)
		return anyScalar, true
	case "dig":
		if len(args) < 3 {
			return nil, false
		}
		for _, key := range args[:len(args)-2] {
			last = a.index(last, key)
		}
		return a.union(last, args[len(args)-2]), true
	case "pluck":
		return a.listOf(a.index(a.union(nil, args[1:]...), first)), true
	case "pick":
		picked := a.newTable()
		for _, key := range args[1:] {
			a.store(picked, key, a.index(first, key))
		}
		return value{picked}, true
	case "omit", "deepCopy":
		return a.copyOf(first), true
	case "unset":
		return first, true
	case "set":
		if len(args) != 3 {
			return nil, false
		}
		a.change(first, last, func(t *table) bool { return a.store(t, args[1], last) })
		return first, true
	case "merge", "mergeOverwrite":
		a.merge(first, a.union(nil, args[1:]...))
		return first, true
	case "keys":
		all := a.union(nil, args...)
		a.elements(all)
		return a.listOf(a.keys(all)), true
	}
	return nil, false
}

func (a *analysis) listFunction(name string, args []value) (value, bool) {
	first, last := args[0], args[len(args)-1]
	switch name {
	case "first":
		return a.item(first, 0), true
	case "last":
		return a.item(first, -1), true
	case "values", "rest", "initial", "reverse", "uniq", "compact", "without", "slice", "sortAlpha":
		return a.listOf(a.elements(first)), true
	case "append", "push", "prepend":
		return a.listOf(a.union(a.elements(first), last)), true
	case "concat":
		return a.listOf(a.elements(a.union(nil, args...))), true
	case "chunk":
		return a.listOf(a.listOf(a.elements(last))), true
	}
	return nil, false
}
