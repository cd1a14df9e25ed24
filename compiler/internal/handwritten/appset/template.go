package appset

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/suggest"
	"github.com/garboard/garboard/internal/words"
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
			changed, fine := transform(item, extend(path, strconv.Itoa(i)), change)
			items[i], ok = changed, ok && fine
		}
		return items, ok
	case map[string]any:
		fields := make(map[string]any, len(value))
		for _, key := range manifest.Keys(value) {
			at := extend(path, key)
			name, named := transform(key, at, change)
			changed, fine := transform(value[key], at, change)
			fields[manifest.String(name)], ok = changed, ok && named && fine
		}
		return fields, ok
	}
	return value, true
}

// value renders the second generator of a matrix with a row of the first. What
// the generator renders itself, with its own parameters, is left for it.
func (e *expansion) value(spec map[string]any, path model.Path, first row) (any, bool) {
	return transform(spec, path, func(text string, at model.Path) (string, bool) {
		inside := at[len(path):]
		isValue := len(inside) > 2 && inside[len(inside)-2] == "values" && (inside[len(inside)-3] == "clusters" || inside[len(inside)-3] == "git")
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
				e.missingKey(e.locate(path, text, tag), key, each)
			}
		}), ok
	}
	output, err := e.engine.execute(text, each.parameters)
	if missing, ok := errors.AsType[*missingKey](err); ok {
		e.missingKey(e.locate(path, text, missing.expression), missing.expression, each)
	} else if failed, ok := errors.AsType[*failure](err); ok {
		found := &diag.Finding{Rule: ruleid.ApplicationSet, At: e.locate(path, text, failed.near), Message: "the template fails: " + failed.message, Hint: failed.hint}
		if failed.unknowable {
			found.Rule, found.Message = ruleid.NotChecked, "the template is not checked: "+failed.message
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

var plainKey = regexp.MustCompile(`^\.?[A-Za-z_][\w./\[\]-]*$`)

// isMeantAsKey tells a key that is missing from a template for Helm, Prometheus
// or the like, which passes through on purpose.
func (e *expansion) isMeantAsKey(key string, path model.Path) bool {
	carriesText := slices.ContainsFunc(path[min(len(path), 3):], func(step string) bool {
		return slices.Contains([]string{"values", "valuesObject", "parameters", "annotations", "patches", "env"}, step)
	})
	if !carriesText || slices.Contains(path, "generators") {
		return true
	}
	if !plainKey.MatchString(key) || key == "end" || key == "else" {
		return false
	}
	if name, dotted := strings.CutPrefix(key, "."); dotted {
		return e.keys[name]
	}
	// Grafana's legends look just like keys.
	return !slices.ContainsFunc(path, func(step string) bool { return step == "legendFormat" || step == "dashboards" })
}

// missingKey reports a key once for its place, however many rows lack it.
func (e *expansion) missingKey(at model.Position, key string, each row) {
	if each.guessed {
		return
	}
	note := model.Note{Message: each.label + " has no such key"}
	if each.at != nil {
		note.Position = each.at()
	}
	message := fmt.Sprintf("%s uses %s, which its generator does not give", e.set, key)
	for _, earlier := range e.faults {
		if found, ok := errors.AsType[*diag.Finding](earlier); ok && found.At == at && found.Message == message {
			const mostNotes = 3
			if len(found.Notes) < mostNotes && !slices.Contains(found.Notes, note) {
				found.Notes = append(found.Notes, note)
			}
			return
		}
	}
	e.faults = append(e.faults, &diag.Finding{Rule: ruleid.MissingKey, At: at, Message: message, Hint: e.keyHint(key, each), Notes: []model.Note{note}})
}

func (e *expansion) keyHint(key string, each row) string {
	known := slices.Sorted(maps.Keys(flatten(each.parameters)))
	if !e.goTemplate() && (strings.HasPrefix(key, ".") || !plainKey.MatchString(key)) {
		return "this is a Go template; set goTemplate: true"
	}
	if e.goTemplate() {
		for i := range known {
			known[i] = "." + known[i]
		}
	}
	parent := key[:strings.LastIndex(key, ".")+1]
	siblings := slices.DeleteFunc(slices.Clone(known), func(other string) bool { return !strings.HasPrefix(other, parent) })
	if len(siblings) == 0 {
		siblings = known
	}
	return cmp.Or(suggest.Hint(key, known), "give it to every row; this one has: "+words.List(siblings))
}
