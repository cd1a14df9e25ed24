package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	cueerrors "cuelang.org/go/cue/errors"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/suggest"
)

// reportErrors reports CUE's errors in plain words, and returns whether there were none.
func (l *loader) reportErrors(err error, where scope) bool {
	for _, each := range complaints(err) {
		l.report(where.label(l.explain(each, where), each.path))
	}
	return err == nil
}

// reportSyntax reports a file's first syntax error; the rest follow from it.
func (l *loader) reportSyntax(err error) {
	first := cueerrors.Errors(err)[0]
	format, args := first.Msg()
	message, _, _ := strings.Cut(fmt.Sprintf(format, args...), ", found '")
	hint := ""
	if strings.Contains(message, "illegal integer") || strings.Contains(message, "octal") {
		message, hint = "a number cannot start with 0", "put an id in quotes; write a file mode as 0o644"
	}
	l.fail(position(first.Position()), hint, "invalid CUE: %s", message)
}

// reportFaults reports the findings in err. at is for those that have no place of their own.
func (l *loader) reportFaults(err error, at model.Position, about diag.Subject) {
	for _, each := range diag.All(err) {
		each.At = each.At.Or(at)
		each.Subject = about
		l.report(each)
	}
}

func (l *loader) explain(c *complaint, where scope) diag.Finding {
	field := cmp.Or(c.path.String(), "the fleet")
	finding := diag.Finding{Message: field + ": " + c.text()}
	if len(c.places) > 0 {
		finding.At = position(c.places[0])
	} else {
		finding.At = l.locateIn(where, c.path)
	}
	if shadowed, ok := l.explainShadow(c, where); ok {
		return shadowed
	}
	switch {
	case c.has("reference %q not found"):
		finding.Message, finding.Hint = l.explainReference(c.name())
	case c.has("conflicting values") || c.has("invalid value") || c.has("incompatible list") || c.has("empty disjunction"):
		return l.explainConflict(c, where)
	case c.isAbsentField():
		reference := l.referenceOf(c)
		finding.Message = fmt.Sprintf("%s is not set", reference)
		finding.Correction = suggest.Correct(c.name(), l.siblings(reference, where))
	case c.isUnset():
		finding.At = l.locateIn(where, c.path)
		finding.Message = field + " has no value"
		if c.has("incomplete value") && c.arg(0) != "_" {
			finding.Message += ", only the constraint " + c.arg(0)
		}
		finding.Hint = "give it a value, or mark a default with *, as in `string | *\"text\"`"
	case c.has("cycle"):
		finding.Message = field + " refers to itself"
		finding.Hint = "a name refers to the nearest field that has it; reach an outer one through `let other = name`"
	case c.has("field not allowed"):
		finding.At = l.locateIn(where, c.path)
		finding.Message = field + " is not among the fields of the #Definition that it is unified with"
		finding.Hint = "a definition is closed at every depth; add the field or `...` to it, or use a _hidden helper"
	}
	return finding
}

func (l *loader) referenceOf(c *complaint) model.Path {
	if len(c.places) > 0 {
		if reference := l.syntax.referenceAt(c.places[0]); len(reference) > 1 {
			reference[len(reference)-1] = c.name()
			return reference
		}
	}
	return model.Path{c.name()}
}

// siblings returns the fields beside the one that a reference names.
func (l *loader) siblings(reference model.Path, where scope) []string {
	parent := reference[:len(reference)-1]
	value := lookup(l.root, parent...)
	if len(parent) > 0 && strings.HasPrefix(parent[0], "_") {
		for fields, err := l.root.Fields(cue.Hidden(true)); err == nil && fields.Next(); {
			if fields.Selector().String() == parent[0] {
				value = lookup(fields.Value(), parent[1:]...)
			}
		}
	}
	if where.filled != nil && !value.Exists() {
		value = lookup(where.filled(), parent...)
	}
	return manifest.Keys(export(value, 1))
}

func (l *loader) explainReference(name string) (message, hint string) {
	switch name {
	case "cluster":
		return "`cluster` is not declared where it is read",
			"add `cluster: _` to the addon, inside the same braces: CUE finds a name only in the text around it"
	case "params":
		return "`params` is not declared where it is read",
			"declare the addon's params inside the same braces, or add `params: _` there: CUE finds a name only in the text around it"
	}
	known := []string{"cluster", "params"}
	for key := range l.syntax.written {
		if !strings.Contains(key, "\x00") {
			known = append(known, key)
		}
	}
	return fmt.Sprintf("nothing named %s is declared here", name), cmp.Or(suggest.Hint(name, known), fmt.Sprintf("if it is text, put it in quotes: %q", name))
}

func (l *loader) explainShadow(c *complaint, where scope) (diag.Finding, bool) {
	if !c.isAbsentField() && !c.isUnset() && !c.has("cycle") && !c.has("invalid operand") {
		return diag.Finding{}, false
	}
	places := slices.Clone(c.places)
	for _, node := range l.syntax.written[pathKey(c.path)] {
		places = append(places, node.Pos())
	}
	if where.filled != nil && len(c.path) > 2 {
		places = append(places, lookup(where.filled(), c.path[2:]...).Pos())
	}
	for _, place := range places {
		if reference, captor := l.syntax.shadowAt(place); reference != nil {
			return diag.Finding{
				At:      position(reference.Pos()),
				Message: fmt.Sprintf("`%[1]s` here means a nearer field that is also named %[1]s, not the addon's", reference.Name),
				Hint:    fmt.Sprintf(`put that field's name in quotes, as "%s": ..., and it hides nothing`, reference.Name),
				Notes:   []model.Note{{Message: "the nearer field", Position: position(captor.Pos())}},
			}, true
		}
	}
	return diag.Finding{}, false
}

func (l *loader) explainConflict(c *complaint, where scope) diag.Finding {
	var places []model.Position
	for _, place := range c.places {
		at := position(place)
		if !slices.ContainsFunc(places, func(other model.Position) bool { return other.File == at.File && other.Line == at.Line }) {
			places = append(places, at)
		}
	}
	if at := l.locateIn(where, c.path); len(places) == 0 || !strings.HasSuffix(at.File, ".cue") {
		places = append(places, at)
	}
	finding := diag.Finding{At: places[len(places)-1]}
	for _, place := range places[:len(places)-1] {
		finding.Notes = append(finding.Notes, model.Note{Message: "also set here", Position: place})
	}
	const layered = "CUE merges but never overrides: mark one as a default, as in `*1 | int`, or set it in the addon's overrides or in clusters.<name>.addons, which are layered"
	switch {
	case c.alternatives:
		finding.Message = fmt.Sprintf("%s is none of the alternatives that are allowed for it", c.path)
	case c.has("incompatible list"):
		finding.Message, finding.Hint = fmt.Sprintf("%s is set to two lists of different lengths", c.path), "CUE does not append lists: write one list, or join them with list.Concat"
	case c.has("conflicting values") && l.isConcrete(c.args[0]) && l.isConcrete(c.args[1]):
		values := []string{c.arg(0), c.arg(1)}
		slices.Sort(values)
		finding.Message, finding.Hint = fmt.Sprintf("%s has two values, %s and %s", c.path, values[0], values[1]), layered
	case c.has("conflicting values") && l.isConcrete(c.args[1]):
		finding.Message = fmt.Sprintf("%s is %s, but must be %s", c.path, c.arg(1), c.arg(0))
	case c.has("conflicting values") || len(c.args) > 1:
		finding.Message = fmt.Sprintf("%s is %s, but must be %s", c.path, c.arg(0), c.arg(1))
	default:
		finding.Message = fmt.Sprintf("%s: %s", c.path, c.text())
	}
	return finding
}

// isConcrete tells a value from a constraint, given the text of either.
func (l *loader) isConcrete(arg any) bool {
	value := l.cue.CompileString(fmt.Sprint(arg))
	return value.Err() != nil || value.Kind() != cue.BottomKind
}
