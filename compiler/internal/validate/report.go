package validate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/suggest"
)

// report collects the problems of one object.
type report struct {
	body     map[string]any
	version  *release
	problems []Problem
	// misspelt holds the fields that unknown ones were meant to be, so that they are not also reported as missing.
	misspelt []model.Path
	// malformed is set once a value has the wrong type, which makes further checks meaningless.
	malformed bool
}

func (r *report) sorted() []Problem {
	slices.SortFunc(r.problems, func(a, b Problem) int {
		return cmp.Or(slices.Compare(a.Path, b.Path), cmp.Compare(a.Message, b.Message), cmp.Compare(a.Hint, b.Hint))
	})
	return slices.CompactFunc(r.problems, func(a, b Problem) bool {
		return slices.Equal(a.Path, b.Path) && a.Message == b.Message
	})
}

// place is a field of the object, at which checks report.
type place struct {
	*report
	path model.Path
}

func (p place) child(steps ...string) place {
	return place{p.report, slices.Concat(p.path, steps)}
}

func (p place) index(i int) place { return p.child(strconv.Itoa(i)) }

// item is the place of one entry of a list field.
func (p place) item(list string, i int) place { return p.child(list, strconv.Itoa(i)) }

// value returns what the user wrote here.
func (p place) value() any { return manifest.Get(p.body, p.path...) }

func (p place) fail(format string, args ...any) { p.failWithHint("", format, args...) }

func (p place) failWithHint(hint, format string, args ...any) {
	p.problems = append(p.problems, Problem{Path: p.path, Message: fmt.Sprintf(format, args...), Hint: hint})
}

func (p place) failWithCorrection(correction suggest.Correction, format string, args ...any) {
	p.problems = append(p.problems, Problem{
		Path:       p.path,
		Message:    fmt.Sprintf(format, args...),
		Hint:       correction.Hint(),
		Correction: correction,
	})
}

func (p place) missing() {
	covers := func(meant model.Path) bool {
		return len(meant) <= len(p.path) && slices.Equal(meant, p.path[:len(meant)])
	}
	if !slices.ContainsFunc(p.misspelt, covers) {
		p.fail(required)
	}
}

func (p place) hasProblem() bool {
	return slices.ContainsFunc(p.problems, func(problem Problem) bool { return slices.Equal(problem.Path, p.path) })
}

// require reports a field that is not set, and returns whether it is.
func (p place) require(set bool) bool {
	if !set {
		p.missing()
	}
	return set
}

// forbid reports a field that is set where it may not be.
func (p place) forbid(set bool, when string) {
	if set {
		p.fail("cannot be set %s", when)
	}
}

// fields lists the names that a schema allows in a map, and in each map directly below it.
type fields map[string][]string

// unknownField reports a key of the map at p that its schema lacks.
func (p place) unknownField(key string, known fields) {
	var names, parents []string
	for name, children := range known {
		names = append(names, name)
		if slices.Contains(children, key) {
			parents = append(parents, name)
		}
	}

	if correction := suggest.Correct(key, names); correction.Meant != "" {
		p.misspelt = append(p.misspelt, p.child(correction.Meant).path)
		p.child(key).failWithCorrection(correction, unknownField)
		return
	}

	hint := ""
	if len(parents) > 0 && len(parents) <= 3 {
		slices.Sort(parents)
		hint = fmt.Sprintf("%q belongs under %s; check the indentation", key, orList(parents))
	}
	p.child(key).failWithHint(hint, unknownField)
}

// wrongType names the type of the value, but never the value, which may be a secret.
func (p place) wrongType(want string) {
	p.malformed = true
	got := typeOf(p.value())
	problem := Problem{Path: p.path, Message: fmt.Sprintf("must be %s, not %s", want, got)}
	switch {
	case want == aString && got == aBoolean:
		problem.Hint = "put the value in quotes; YAML also reads yes, no, on and off as booleans"
		problem.Rewrites = diag.Quote.Rewrites()
	case want == aString && (got == anInteger || got == aFraction):
		problem.Hint = "put the value in quotes"
		problem.Rewrites = diag.Quote.Rewrites()
	case got == aString && readsAs(p.value().(string), want):
		problem.Hint = "remove the quotes around the value"
		problem.Rewrites = diag.Unquote.Rewrites()
	case want == aList && got != aNull:
		problem.Hint = `start each item with "- "`
	}
	p.problems = append(p.problems, problem)
}

// The types of JSON, in a message's words.
const (
	aString   = "a string"
	aBoolean  = "a boolean"
	anInteger = "an integer"
	aFraction = "a decimal number"
	aNumber   = "a number"
	aList     = "a list"
	aMap      = "a map"
	aNull     = "null"
)

func typeOf(value any) string {
	switch value.(type) {
	case string:
		return aString
	case bool:
		return aBoolean
	case int64:
		return anInteger
	case float64:
		return aFraction
	case []any:
		return aList
	case map[string]any:
		return aMap
	}
	return aNull
}

func readsAs(text, want string) bool {
	if want == aBoolean {
		return text == "true" || text == "false"
	}
	_, err := strconv.ParseFloat(text, 64)
	return err == nil && (want == anInteger || want == aNumber)
}

// quote shows a name or a keyword. Text that is long, or looks like a URL, may hold a secret and is left out.
func quote(text string) string {
	if len(text) > 70 || strings.ContainsAny(text, "\n@") || strings.Contains(text, "://") {
		return "the value"
	}
	return strconv.Quote(text)
}

func orList(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}
