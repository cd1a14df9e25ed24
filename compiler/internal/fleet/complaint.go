package fleet

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	cueerrors "cuelang.org/go/cue/errors"
	"cuelang.org/go/cue/token"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/secret"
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
