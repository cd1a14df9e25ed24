package validate

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/garboard/garboard/internal/manifest"
)

// serverErrors reports the errors of Kubernetes' own code, whose paths start at
// the object's root. It leaves out the values that they quote.
func (p place) serverErrors(errs field.ErrorList) {
	root := place{report: p.report}

	// A value of the wrong type gets one error, which says so.
	mistyped := map[string]int{}
	for i, err := range slices.Backward(errs) {
		if err.Type == field.ErrorTypeTypeInvalid {
			mistyped[err.Field] = i
		}
	}
	for i, err := range errs {
		first, isMistyped := mistyped[err.Field]
		_, _, isCombinator := combinatorError(err)
		if isCombinator || isMistyped && i != first {
			continue
		}
		at := root.resolve(err.Field)
		switch err.Type {
		case field.ErrorTypeRequired:
			if err.Detail == "" {
				at.missing()
			} else {
				at.fail("is required: %s", oneLine(err.Detail))
			}
		case field.ErrorTypeNotSupported:
			at.notSupported(err.Detail)
		case field.ErrorTypeDuplicate:
			at.fail("repeats an earlier item")
		default:
			at.invalid(err)
		}
	}

	// The errors of combinators are vague, so they are reported only for a field that has no other.
	for _, err := range errs {
		path, detail, ok := combinatorError(err)
		if !ok || strings.Contains(detail, "allOf") {
			continue
		}
		if at := root.resolve(path); !at.hasProblem() {
			at.fail("%s", combinatorWords(detail))
		}
	}
}

// combinatorError finds the field of an error of anyOf, oneOf, allOf or not, which only its text names.
func combinatorError(err *field.Error) (path, rest string, ok bool) {
	quoted, failure := strconv.QuotedPrefix(err.Detail)
	if failure != nil || err.Field != "<nil>" || !strings.Contains(err.Detail, "validate") {
		return "", "", false
	}
	path, _ = strconv.Unquote(quoted)
	return path, err.Detail[len(quoted):], true
}

func combinatorWords(detail string) string {
	switch {
	case strings.Contains(detail, "(not)"):
		return "has a form that its CRD rules out"
	case strings.Contains(detail, "valid alternatives"):
		return "combines alternatives, of which its CRD allows only one"
	}
	return "has none of the forms that its CRD allows"
}

var quotedWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"`) })

func (p place) notSupported(detail string) {
	var allowed []string
	for _, quoted := range quotedWord().FindAllString(detail, -1) {
		if word, err := strconv.Unquote(quoted); err == nil && word != "" {
			allowed = append(allowed, word)
		}
	}
	switch value := p.value().(type) {
	case string:
		if value != "" {
			oneOf(p, value, allowed...)
			return
		}
	case map[string]any, []any:
		p.fail("is not one of the allowed values")
		return
	}
	p.fail("must be %s", orList(allowed))
}

func (p place) invalid(err *field.Error) {
	detail := err.Detail
	if strings.HasPrefix(detail, "Checked value must be") {
		return // It comes with an error of type for the same field.
	}
	if _, rest, ok := strings.Cut(detail, " in body "); ok {
		detail = strings.Replace(rest, "should ", "must ", 1)
	}
	if rest, ok := strings.CutPrefix(detail, "must be of type "); ok {
		name, _, _ := strings.Cut(rest, ":")
		if want := schemaTypeWords(name); want != "" {
			p.wrongType(want)
		} else {
			p.fail("must have the format %s", name)
		}
		return
	}
	if summary, _, explained := strings.Cut(detail, " (e.g. "); explained {
		detail = summary // The rest is a regular expression.
	}
	if detail == "" {
		detail = strings.ToLower(err.Type.String())
	}
	p.fail("%s", oneLine(detail))
}

func schemaTypeWords(name string) string {
	switch name {
	case "string":
		return aString
	case "boolean":
		return aBoolean
	case "integer":
		return anInteger
	case "number":
		return aNumber
	case "array":
		return aList
	case "object":
		return aMap
	case "integer,string":
		return anInteger + " or " + aString
	}
	return ""
}

// oneLine keeps a message, which a CRD's author may have written, to one line.
func oneLine(text string) string {
	const limit = 300
	text = strings.Join(strings.Fields(text), " ")
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit]) + "..."
	}
	return text
}

// resolve follows a path such as `a.b[0][example.com/c]`. Keys may hold dots and
// brackets, so the longest one that the object has is taken at each step.
func (p place) resolve(text string) place {
	if text == "<nil>" {
		return p
	}
	const separators = ".[]"
	text = strings.TrimLeft(text, ".[")
	for text != "" {
		terminated := text + "."
		end := strings.IndexAny(terminated, separators)
		for key := range manifest.Map(p.value()) {
			isWholeStep := strings.HasPrefix(text, key) && strings.IndexByte(separators, terminated[len(key)]) >= 0
			if isWholeStep {
				end = max(end, len(key))
			}
		}
		p = p.child(text[:end])
		text = strings.TrimLeft(text[end:], separators)
	}
	return p
}
