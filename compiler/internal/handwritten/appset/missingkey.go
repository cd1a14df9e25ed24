package appset

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/suggest"
	"github.com/garboard/garboard/internal/words"
)

var plainKey = regexp.MustCompile(`^\.?[A-Za-z_][\w./\[\]-]*$`)

// isMeantAsKey tells a key that is missing from a template for Helm, Prometheus
// or the like, which passes through on purpose.
func (e *expansion) isMeantAsKey(key string, path model.Path) bool {
	if !carriesText(path) || slices.Contains(path, "generators") {
		return true
	}
	if !plainKey.MatchString(key) || key == "end" || key == "else" {
		return false
	}
	if name, hasDot := strings.CutPrefix(key, "."); hasDot {
		return e.keys[name]
	}
	// Grafana's legends look just like keys.
	return !slices.ContainsFunc(path, func(step string) bool { return step == "legendFormat" || step == "dashboards" })
}

// carriesText reports whether a field of the template may hold text for another tool.
func carriesText(path model.Path) bool {
	return slices.ContainsFunc(path[min(len(path), 3):], func(step string) bool {
		return slices.Contains([]string{"values", "valuesObject", "parameters", "annotations", "patches", "env"}, step)
	})
}

// mayBeGiven reports whether a real cluster may have a key that a stand-in lacks.
func (e *expansion) mayBeGiven(key string) bool {
	isGiven := func(each row) bool { return givesKey(each, strings.TrimPrefix(key, ".")) }
	isPlain := plainKey.MatchString(key) || !e.goTemplate()
	return !isPlain || len(e.rows) == 0 || strings.Contains(key, "metadata") || slices.ContainsFunc(e.rows, isGiven)
}

// reportMissingKey reports a key once for its position, however many rows lack it.
func (e *expansion) reportMissingKey(at model.Position, key string, each row) {
	if each.guessed || each.standIn != "" && e.mayBeGiven(key) {
		return
	}
	note := model.Note{Message: each.label + " has no such key"}
	if each.at != nil {
		note.Position = each.at()
	}
	message := fmt.Sprintf("%s uses %s, which its generator does not give", e.set, key)
	for _, earlier := range e.faults {
		found, ok := errors.AsType[*diag.Finding](earlier)
		if ok && found.At == at && found.Message == message {
			const maxNotes = 3
			if len(found.Notes) < maxNotes && !slices.Contains(found.Notes, note) {
				found.Notes = append(found.Notes, note)
			}
			return
		}
	}
	finding := &diag.Finding{Rule: ruleid.MissingKey, At: at, Message: message, Notes: []model.Note{note}}
	finding.Hint, finding.Correction = e.keyAdvice(key, each)
	e.faults = append(e.faults, finding)
}

// keyAdvice returns the hint for a key that a row lacks, and the correction if it looks misspelt.
func (e *expansion) keyAdvice(key string, each row) (string, suggest.Correction) {
	if !e.goTemplate() && (strings.HasPrefix(key, ".") || !plainKey.MatchString(key)) {
		return "this is a Go template; set goTemplate: true", suggest.Correction{}
	}
	expressions := e.expressionsByKey(each)
	known := slices.Sorted(maps.Keys(expressions))
	if correction := suggest.Correct(key, known); correction.Meant != "" {
		if expression := expressions[correction.Meant]; expression != correction.Meant {
			// There is no edit, since the quotes may need escaping in the user's YAML.
			return "did you mean " + expression + "?", suggest.Correction{}
		}
		return correction.Hint(), correction
	}

	parent := key[:strings.LastIndex(key, ".")+1]
	siblings := slices.DeleteFunc(slices.Clone(known), func(other string) bool {
		return !strings.HasPrefix(other, parent)
	})
	if len(siblings) == 0 {
		siblings = known
	}
	var offered []string
	for _, sibling := range siblings {
		offered = append(offered, expressions[sibling])
	}
	return "give it to every row; this one has: " + words.List(offered), suggest.Correction{}
}

// expressionsByKey returns how a template reads each of a row's parameters, under its dotted key.
func (e *expansion) expressionsByKey(each row) map[string]string {
	expressions := map[string]string{}
	eachLeaf(each.parameters, nil, func(path []any, _ any) {
		key := dotted(path)
		if e.goTemplate() {
			expressions["."+key] = goExpression(path)
		} else {
			expressions[key] = key
		}
	})
	return expressions
}

var fieldName = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)

// goExpression returns the Go template expression for a path. Only a plain name
// may follow a dot, so any other key, and a list's item, takes `index`.
func goExpression(path []any) string {
	firstIndexed := slices.IndexFunc(path, func(step any) bool { return !fieldName.MatchString(fmt.Sprint(step)) })
	if firstIndexed < 0 {
		return "." + dotted(path)
	}
	expression := "(index ." + dotted(path[:firstIndexed])
	for _, step := range path[firstIndexed:] {
		expression += fmt.Sprintf(" %#v", step)
	}
	return expression + ")"
}

// dropUnsafeCorrections withdraws the edit for a key that some rows do have. The typo
// is then in the row that lacks it, and editing the template would break the others.
func (e *expansion) dropUnsafeCorrections(rows []row) {
	for _, fault := range e.faults {
		finding, ok := errors.AsType[*diag.Finding](fault)
		if !ok || finding.Rule != ruleid.MissingKey || finding.Correction.Written == "" {
			continue
		}
		hasKey := func(each row) bool {
			return givesKey(each, strings.TrimPrefix(finding.Correction.Written, "."))
		}
		if slices.ContainsFunc(rows, hasKey) {
			finding.Correction = suggest.Correction{}
		}
	}
}

// givesKey reports whether a row has a dotted key, or anything below it.
func givesKey(each row, key string) bool {
	for name := range flatten(each.parameters) {
		if strings.HasPrefix(name+".", key+".") {
			return true
		}
	}
	return false
}
