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
	"github.com/garboard/garboard/internal/substring"
)

// fieldError merges all of CUE's errors about one field.
type fieldError struct {
	path model.Path
	// format and args are those of the most specific error.
	format string
	args   []any
	// alternatives is set when no choice of a disjunction fits.
	alternatives bool
	positions    []token.Pos
}

// fieldErrors groups the errors in err by field, in the order in which CUE lists them.
func fieldErrors(err error) []*fieldError {
	var all []*fieldError
	byField := map[string]*fieldError{}
	for _, each := range cueerrors.Errors(err) {
		next, positions := unwrapError(each)
		key := pathKey(next.path)
		// One field can hold several broken references, and each is a finding.
		if next.isAbsentField() || next.mentions("not found") {
			key += fmt.Sprint(next.args, positions)
		}

		merged := byField[key]
		if merged == nil {
			merged = next
			byField[key] = next
			all = append(all, next)
		}
		if merged.mentions("empty disjunction") {
			merged.alternatives = true
			merged.format = next.format
			merged.args = next.args
		}
		for _, pos := range positions {
			if position(pos).File != "" && !slices.Contains(merged.positions, pos) {
				merged.positions = append(merged.positions, pos)
			}
		}
	}
	return all
}

// unwrapError returns one of CUE's errors with the message and the positions of its
// cause, since a wrapper such as "invalid interpolation" does not say what is wrong.
func unwrapError(err cueerrors.Error) (*fieldError, []token.Pos) {
	path := unquotePath(err.Path())
	for {
		format, args := err.Msg()
		if format != "invalid interpolation" && format != "" {
			return &fieldError{path: path, format: format, args: args}, cueerrors.Positions(err)
		}
		cause := errors.Unwrap(err)
		inner, ok := errors.AsType[cueerrors.Error](cause)
		if !ok {
			return &fieldError{path: path, format: "%v", args: []any{cause}}, cueerrors.Positions(err)
		}
		err = inner
	}
}

func unquotePath(selectors []string) model.Path {
	path := make(model.Path, len(selectors))
	for i, step := range selectors {
		if strings.HasPrefix(step, `"`) {
			step, _ = strconv.Unquote(step)
		}
		path[i] = step
	}
	return path
}

// mentions reports whether the message holds any of the phrases. CUE's errors have no codes.
func (e *fieldError) mentions(phrases ...string) bool {
	return substring.ContainsAny(e.format, phrases...)
}

func (e *fieldError) isAbsentField() bool {
	return e.mentions("undefined field", "required field missing", "cannot reference optional field")
}

func (e *fieldError) isUnset() bool {
	return e.mentions(
		"incomplete value", "non-concrete", "required but not present", "unresolved disjunction", "incomplete bool",
	)
}

// arg returns an argument of the message as text that is safe to print.
func (e *fieldError) arg(i int) string {
	if i >= len(e.args) {
		return ""
	}
	text := fmt.Sprint(e.args[i])
	if isSensitive(e.path) && strings.ContainsAny(text, `"'0123456789`) {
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
func (e *fieldError) name() string { return strings.Trim(fmt.Sprint(e.args[0]), `"`) }

func (e *fieldError) text() string {
	args := make([]any, len(e.args))
	for i := range args {
		args[i] = verbatim(e.arg(i))
	}
	return fmt.Sprintf(e.format, args...)
}

// verbatim prints as itself under any formatting verb.
type verbatim string

func (v verbatim) Format(state fmt.State, _ rune) { _, _ = state.Write([]byte(v)) }
