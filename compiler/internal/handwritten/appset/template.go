package appset

import (
	"errors"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

// transform copies a value with every string and key changed. It tries them all, even after one has failed.
func transform(value any, path model.Path, change func(string, model.Path) (string, bool)) (_ any, ok bool) {
	ok = true
	switch value := value.(type) {
	case string:
		if strings.Contains(value, "{{") {
			return change(value, path)
		}
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			changed, valueOK := transform(item, extend(path, strconv.Itoa(i)), change)
			items[i] = changed
			ok = ok && valueOK
		}
		return items, ok
	case map[string]any:
		fields := make(map[string]any, len(value))
		for _, key := range manifest.Keys(value) {
			at := extend(path, key)
			name, keyOK := transform(key, at, change)
			changed, valueOK := transform(value[key], at, change)
			fields[manifest.String(name)] = changed
			ok = ok && keyOK && valueOK
		}
		return fields, ok
	}
	return value, true
}

// renderSecond renders the second generator of a matrix with a row of the first. What
// the generator renders itself, with its own parameters, is left for it.
func (e *expansion) renderSecond(spec map[string]any, path model.Path, first row) (any, bool) {
	return transform(spec, path, func(text string, at model.Path) (string, bool) {
		inside := at[len(path):]
		n := len(inside)
		isValue := n > 2 && inside[n-2] == "values" && (inside[n-3] == "clusters" || inside[n-3] == "git")
		switch {
		case isValue || len(inside) > 1 && inside[1] == "template":
			return text, true
		case !e.goTemplate():
			return substitute(text, first.parameters, func(string, string) {}), true
		}
		return e.text(text, at, first)
	})
}

// text renders one string of the ApplicationSet, which stands at path.
func (e *expansion) text(text string, path model.Path, each row) (string, bool) {
	if !strings.Contains(text, "{{") {
		return text, true
	}
	if !e.goTemplate() {
		ok := true
		return substitute(text, each.parameters, func(tag, key string) {
			if e.isMeantAsKey(key, path) {
				ok = false
				e.reportMissingKey(e.locate(path, text, tag), key, each)
			}
		}), ok
	}
	end := e.beginTemplate(path)
	output, err := e.engine.execute(text, each.parameters)
	end()
	if missing, ok := errors.AsType[*missingKey](err); ok {
		e.reportMissingKey(e.locate(path, text, missing.expression), missing.expression, each)
	} else if failed, ok := errors.AsType[*templateError](err); ok && each.standIn == "" {
		found := &diag.Finding{
			Rule:    ruleid.ApplicationSet,
			At:      e.locate(path, text, failed.near),
			Message: "the template fails: " + failed.message,
			Hint:    failed.hint,
		}
		if failed.notChecked {
			found.Rule = ruleid.NotChecked
			found.Message = "the template is not checked: " + failed.message
		}
		e.faults = append(e.faults, found)
	}
	return output, err == nil
}

// substitute is Argo CD's default templating: no functions, and an unknown key stays as it is written.
func substitute(text string, parameters map[string]any, unknown func(tag, key string)) string {
	var output strings.Builder
	for {
		before, rest, opened := strings.Cut(text, "{{")
		inner, after, closed := strings.Cut(rest, "}}")
		if !opened || !closed {
			return output.String() + text
		}
		value, known := parameters[strings.TrimSpace(inner)].(string)
		if !known {
			value = "{{" + inner + "}}"
			unknown(value, strings.TrimSpace(inner))
		}
		output.WriteString(before + value)
		text = after
	}
}
