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

func (l *loader) reportFaults(err error, at model.Position) {
	for _, each := range diag.All(err) {
		l.report(model.Diagnostic{Rule: each.Rule.String(), Message: each.Message, Hint: each.Hint, Position: each.At.Or(at), Notes: each.Notes})
	}
}

func (l *loader) explain(c *complaint, where scope) model.Diagnostic {
	field := cmp.Or(c.path.String(), "the fleet")
	diagnostic := model.Diagnostic{Message: field + ": " + c.text()}
	if len(c.places) > 0 {
		diagnostic.Position = position(c.places[0])
	} else {
		diagnostic.Position = l.locateIn(where, c.path)
	}
	if shadowed, ok := l.explainShadow(c, where); ok {
		return shadowed
	}
	switch {
	case c.has("reference %q not found"):
		diagnostic.Message, diagnostic.Hint = l.explainReference(c.name())
	case c.has("conflicting values") || c.has("invalid value") || c.has("incompatible list") || c.has("empty disjunction"):
		return l.explainConflict(c, where)
	case c.isAbsentField():
		reference := l.referenceOf(c)
		diagnostic.Message = fmt.Sprintf("%s is not set", reference)
		diagnostic.Hint = suggest.Hint(c.name(), l.siblings(reference, where))
	case c.isUnset():
		diagnostic.Position = l.locateIn(where, c.path)
		diagnostic.Message = field + " has no value"
		if c.has("incomplete value") && c.arg(0) != "_" {
			diagnostic.Message += ", only the constraint " + c.arg(0)
		}
		diagnostic.Hint = "give it a value, or mark a default with *, as in `string | *\"text\"`"
	case c.has("cycle"):
		diagnostic.Message = field + " refers to itself"
		diagnostic.Hint = "a name refers to the nearest field that has it; reach an outer one through `let other = name`"
	case c.has("field not allowed"):
		diagnostic.Position = l.locateIn(where, c.path)
		diagnostic.Message = field + " is not among the fields of the #Definition that it is unified with"
		diagnostic.Hint = "a definition is closed at every depth; add the field or `...` to it, or use a _hidden helper"
	}
	return diagnostic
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

func (l *loader) explainShadow(c *complaint, where scope) (model.Diagnostic, bool) {
	if !c.isAbsentField() && !c.isUnset() && !c.has("cycle") && !c.has("invalid operand") {
		return model.Diagnostic{}, false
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
			return model.Diagnostic{
				Position: position(reference.Pos()),
				Message:  fmt.Sprintf("`%[1]s` here means a nearer field that is also named %[1]s, not the addon's", reference.Name),
				Hint:     fmt.Sprintf(`put that field's name in quotes, as "%s": ..., and it hides nothing`, reference.Name),
				Notes:    []model.Note{{Message: "the nearer field", Position: position(captor.Pos())}},
			}, true
		}
	}
	return model.Diagnostic{}, false
}

func (l *loader) explainConflict(c *complaint, where scope) model.Diagnostic {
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
	diagnostic := model.Diagnostic{Position: places[len(places)-1]}
	for _, place := range places[:len(places)-1] {
		diagnostic.Notes = append(diagnostic.Notes, model.Note{Message: "also set here", Position: place})
	}
	const layered = "CUE merges but never overrides: mark one as a default, as in `*1 | int`, or set it in the addon's overrides or in clusters.<name>.addons, which are layered"
	switch {
	case c.alternatives:
		diagnostic.Message = fmt.Sprintf("%s is none of the alternatives that are allowed for it", c.path)
	case c.has("incompatible list"):
		diagnostic.Message, diagnostic.Hint = fmt.Sprintf("%s is set to two lists of different lengths", c.path), "CUE does not append lists: write one list, or join them with list.Concat"
	case c.has("conflicting values") && l.isConcrete(c.args[0]) && l.isConcrete(c.args[1]):
		values := []string{c.arg(0), c.arg(1)}
		slices.Sort(values)
		diagnostic.Message, diagnostic.Hint = fmt.Sprintf("%s has two values, %s and %s", c.path, values[0], values[1]), layered
	case c.has("conflicting values") && l.isConcrete(c.args[1]):
		diagnostic.Message = fmt.Sprintf("%s is %s, but must be %s", c.path, c.arg(1), c.arg(0))
	case c.has("conflicting values") || len(c.args) > 1:
		diagnostic.Message = fmt.Sprintf("%s is %s, but must be %s", c.path, c.arg(0), c.arg(1))
	default:
		diagnostic.Message = fmt.Sprintf("%s: %s", c.path, c.text())
	}
	return diagnostic
}

// isConcrete tells a value from a constraint, given the text of either.
func (l *loader) isConcrete(arg any) bool {
	value := l.cue.CompileString(fmt.Sprint(arg))
	return value.Err() != nil || value.Kind() != cue.BottomKind
}
