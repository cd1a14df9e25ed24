package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue"
	cueerrors "cuelang.org/go/cue/errors"
	"cuelang.org/go/cue/token"

	"github.com/garboard/garboard/compiler/internal/fault"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/secret"
	"github.com/garboard/garboard/internal/suggest"
)

// complaint is all that CUE says about one field.
type complaint struct {
	path model.Path
	// format and args are those of its most telling error.
	format string
	args   []any
	// alternatives is set when no choice of a disjunction fits.
	alternatives bool
	places       []token.Pos
}

func complaints(err error) []*complaint {
	var all []*complaint
	byField := map[string]*complaint{}
	for _, each := range cueerrors.Errors(err) {
		path := make(model.Path, len(each.Path()))
		for i, step := range each.Path() {
			if path[i] = step; strings.HasPrefix(step, `"`) {
				path[i], _ = strconv.Unquote(step)
			}
		}
		places := cueerrors.Positions(each)
		format, args := each.Msg()
		for format == "invalid interpolation" || format == "" {
			inner, ok := errors.AsType[cueerrors.Error](errors.Unwrap(each))
			if !ok {
				format, args = "%v", []any{errors.Unwrap(each)}
				break
			}
			each, places = inner, cueerrors.Positions(inner)
			format, args = each.Msg()
		}
		next := &complaint{path: path, format: format, args: args}
		key := pathKey(path)
		if next.isAbsentField() || next.has("not found") {
			key += fmt.Sprint(args, places)
		}
		found := byField[key]
		if found == nil {
			found, byField[key] = next, next
			all = append(all, next)
		}
		if found.has("empty disjunction") {
			found.alternatives, found.format, found.args = true, format, args
		}
		for _, place := range places {
			if position(place).File != "" && !slices.Contains(found.places, place) {
				found.places = append(found.places, place)
			}
		}
	}
	return all
}

func (c *complaint) has(text string) bool { return strings.Contains(c.format, text) }

func (c *complaint) isAbsentField() bool {
	return c.has("undefined field") || c.has("required field missing") || c.has("cannot reference optional field")
}

func (c *complaint) isUnset() bool {
	return c.has("incomplete value") || c.has("non-concrete") || c.has("required but not present") || c.has("unresolved disjunction") || c.has("incomplete bool")
}

// arg returns an argument of the message as text that is safe to print.
func (c *complaint) arg(i int) string {
	if i >= len(c.args) {
		return ""
	}
	text := fmt.Sprint(c.args[i])
	if isSensitive(c.path) && (strings.ContainsAny(text, `"'0123456789`)) {
		return secret.Hidden
	}
	if strings.HasPrefix(text, "{") {
		return "a struct"
	}
	if strings.HasPrefix(text, "[") {
		return "a list"
	}
	return shorten(secret.Mask(text))
}

// name returns the field or reference that the message is about.
func (c *complaint) name() string { return strings.Trim(fmt.Sprint(c.args[0]), `"`) }

func (c *complaint) text() string {
	args := make([]any, len(c.args))
	for i := range args {
		args[i] = verbatim(c.arg(i))
	}
	return fmt.Sprintf(c.format, args...)
}

// verbatim prints as itself under any formatting verb.
type verbatim string

func (v verbatim) Format(state fmt.State, _ rune) { _, _ = state.Write([]byte(v)) }

func isSensitive(path model.Path) bool {
	return slices.ContainsFunc(path, func(step string) bool {
		return secret.Suspect(step) || step == "stringData" || strings.Contains(strings.ToLower(step), "secret") && step != "external-secrets" ||
			step == "data" && slices.Contains(path, "resources")
	})
}

func shorten(text string) string {
	const most = 80
	if runes := []rune(secret.Mask(text)); len(runes) > most {
		return string(runes[:most]) + "..."
	}
	return text
}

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
	for _, each := range fault.All(err) {
		l.report(model.Diagnostic{Rule: each.Rule, Message: each.Message, Hint: each.Hint, Position: each.At.Or(at), Notes: each.Notes})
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
