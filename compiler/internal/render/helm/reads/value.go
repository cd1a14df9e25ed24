package reads

import (
	"slices"
	"strings"
)

// value is all that an expression may be. It is never changed once it is made.
type value []term

// term is one thing that an expression may be: a literal, *table, *place or files.
type term interface{ isTerm() }

// literal is a scalar that holds no map of the user's. Its holes stand for text that is not known.
type literal string

const (
	hole = "\x00"
	// unknown is any scalar at all.
	unknown = literal(hole)
	// Past these limits, literals are no longer told apart.
	maxLiterals, maxLiteralLength = 64, 200
)

// table is a map or list that a template builds. What is stored in it is only ever added to.
type table struct {
	fields map[string]value
	// others holds what is stored under keys that are not known, and bases the maps that are merged in.
	others, bases value
	// items holds a list whose length and order are known, and others then holds the same.
	items []value
	// isContext marks the "$" of a chart.
	isContext bool
	// isShared is set once a "$" or a place holds it, so that any template can see it.
	isShared bool
	// createdAt is the step that made it, and lastWalk the last walk that passed it.
	createdAt, lastWalk int
}

// place is a path in the values. It exists once the chart has looked it up.
type place struct {
	// table holds what templates have stored here.
	table
	parent *place
	named  map[string]*place
	any    *place
	// isChart marks the .Values of a chart or subchart.
	isChart bool
	// whole is set when all of it is used, and dumped when it is printed with all other values.
	whole, dumped bool
	// tested is set when it is a condition, and inspected when its text or type is compared.
	tested, inspected bool
	// written is set when something is stored here or below.
	written bool
}

// files is the .Files of a chart, or a method of it.
type files struct{ chart *chart }

func (literal) isTerm() {}
func (*table) isTerm()  {}
func (files) isTerm()   {}

// The commonest values: any scalar, and no output.
var anyScalar, noOutput = value{unknown}, value{literal("")}

func (l literal) isExact() bool { return !strings.Contains(string(l), hole) }

// matches reports whether filling the holes can give text.
func (l literal) matches(text string) bool {
	parts := strings.Split(string(l), hole)
	if len(parts) == 1 {
		return text == parts[0]
	}
	rest, ok := strings.CutPrefix(text, parts[0])
	for _, part := range parts[1 : len(parts)-1] {
		if ok {
			_, rest, ok = strings.Cut(rest, part)
		}
	}
	return ok && strings.HasSuffix(rest, parts[len(parts)-1])
}

func newLiteral(text string) literal {
	if len(text) > maxLiteralLength {
		return unknown
	}
	return literal(text)
}

// union returns the terms of v and then those that others add.
func (a *analysis) union(v value, others ...value) value {
	for _, other := range others {
		if len(v) == 0 {
			v = other
			continue
		}
		a.steps += len(v) * len(other) / comparisonsPerStep
		if a.gaveUp() {
			return v
		}
		v = slices.Clip(v)
		for _, each := range other {
			if !slices.Contains(v, each) {
				v = append(v, each)
			}
		}
	}
	return v
}

// literals returns the strings that a value may be, with unknown for what is not a literal.
func (v value) literals() []literal {
	if len(v) == 0 || len(v) > maxLiterals {
		return []literal{unknown}
	}
	all := make([]literal, 0, len(v))
	for _, each := range v {
		text, ok := each.(literal)
		if !ok {
			text = unknown
		}
		if !slices.Contains(all, text) {
			all = append(all, text)
		}
	}
	return all
}

// contents returns the table of a term that has one.
func contents(t term) *table {
	switch t := t.(type) {
	case *table:
		return t
	case *place:
		return &t.table
	}
	return nil
}

func (p *place) child(name string) *place {
	if p.named[name] == nil {
		if p.named == nil {
			p.named = map[string]*place{}
		}
		p.named[name] = &place{parent: p}
	}
	return p.named[name]
}

func (p *place) anyChild() *place {
	if p.any == nil {
		p.any = &place{parent: p}
	}
	return p.any
}

// descend follows a dotted path.
func (p *place) descend(path string) *place {
	for name := range strings.SplitSeq(strings.TrimSpace(path), ".") {
		if name != "" {
			p = p.child(name)
		}
	}
	return p
}
