package fleet

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/suggest"
	"github.com/garboard/garboard/internal/words"
)

// check reports each way in which plain data does not have a shape. It passes
// over what is undecided.
func (l *loader) check(plain any, form *shape, path model.Path, where scope) bool {
	if _, skip := plain.(undecided); skip || form.kinds == cue.TopKind {
		return true
	}
	if form.kinds&kindOf(plain) == 0 {
		return l.reject(where, path, typeHint(plain, form, path), "%s must be %s, not %s", path, kindWords(form.kinds), describe(plain, path))
	}
	ok := true
	switch plain := plain.(type) {
	case map[string]any:
		return l.checkFields(plain, form, path, where)
	case []any:
		for i, item := range plain {
			ok = l.check(item, form.item, extend(path, strconv.Itoa(i)), where) && ok
		}
	default:
		if !form.admits(plain) {
			return l.reject(where, path, "", "%s must be %s, not %s", path, cmp.Or(form.want, "set"), describe(plain, path))
		}
	}
	return ok
}

func (l *loader) checkFields(plain map[string]any, form *shape, path model.Path, where scope) bool {
	ok := true
	absent := slices.DeleteFunc(slices.Sorted(maps.Keys(form.fields)), func(name string) bool {
		_, present := plain[name]
		return present
	})
	var meant []string
	for _, name := range slices.Sorted(maps.Keys(plain)) {
		if field := cmp.Or(form.fields[name], form.rest); field != nil {
			ok = l.check(plain[name], field, extend(path, name), where) && ok
			continue
		}
		closest, _ := suggest.Closest(name, absent)
		meant = append(meant, closest)
		finding := unknownFieldAdvice(name, form, path)
		finding.At = l.locateIn(where, extend(path, name))
		finding.Message = fmt.Sprintf("%s has no field %q", cmp.Or(path.String(), "the top level"), name)
		l.report(where.label(finding, extend(path, name)))
		ok = false
	}
	for _, name := range form.required {
		if slices.Contains(absent, name) && !slices.Contains(meant, name) && !where.unfinished {
			want := cmp.Or(form.fields[name].want, kindWords(form.fields[name].kinds))
			ok = l.reject(where, path, fmt.Sprintf("set %s to %s", extend(path, name), want), "%s is required", extend(path, name))
		}
	}
	return ok
}

func (l *loader) reject(where scope, path model.Path, hint, format string, args ...any) bool {
	l.report(where.label(diag.Finding{At: l.locateIn(where, path), Hint: hint, Message: fmt.Sprintf(format, args...)}, path))
	return false
}

// unknownFieldAdvice returns a finding that has only the hint or correction for an unknown field.
func unknownFieldAdvice(name string, form *shape, path model.Path) diag.Finding {
	if hint := commonMistakeHint(name, form, path); hint != "" {
		return diag.Finding{Hint: hint}
	}
	known := slices.Sorted(maps.Keys(form.fields))
	if correction := suggest.Correct(name, known); correction.Meant != "" {
		return diag.Finding{Correction: correction}
	}
	for _, parent := range known {
		if form.fields[parent].fields[name] != nil {
			return diag.Finding{Hint: "it belongs under " + parent}
		}
	}
	if len(path) == 0 {
		return diag.Finding{Hint: "if it is a helper, name it _" + name}
	}
	return diag.Finding{Hint: "its fields are " + strings.Join(known, ", ")}
}

func commonMistakeHint(name string, form *shape, path model.Path) string {
	switch {
	case len(path) == 0 && name == "cluster":
		return "declare it inside each addon that reads it, as `cluster: _`; clusters themselves go under `clusters`"
	case name == "helm" && form.fields["values"] != nil:
		return "an override sets version, values and valuesFiles directly, without helm"
	case name == "enabled" && form.fields["helm"] != nil:
		return "`selector: {}` turns an addon on everywhere; a cluster can set addons.<name>.enabled"
	case name == "spec" && form.fields["sourceRepos"] != nil:
		return "a project's fields stand directly under its name, without spec"
	}
	return ""
}

func typeHint(plain any, form *shape, path model.Path) string {
	switch kind := kindOf(plain); {
	case form.kinds&cue.StringKind != 0 && kind&(cue.NumberKind|cue.BoolKind) != 0 && !isSensitive(path):
		return fmt.Sprintf(`put it in quotes: "%v"`, plain)
	case form.kinds&cue.ListKind != 0 && form.item.kinds&kind != 0:
		return "put it in brackets: [...]"
	case form.kinds == cue.BoolKind:
		return "write true or false, without quotes"
	}
	return ""
}

func kindOf(plain any) cue.Kind {
	switch plain := plain.(type) {
	case map[string]any:
		return cue.StructKind
	case []any:
		return cue.ListKind
	case string:
		return cue.StringKind
	case bool:
		return cue.BoolKind
	case json.Number:
		if strings.ContainsAny(string(plain), ".eE") {
			return cue.FloatKind
		}
		return cue.IntKind
	}
	return cue.NullKind
}

func kindWords(kinds cue.Kind) string {
	var names []string
	for _, each := range []struct {
		kind cue.Kind
		name string
	}{
		{cue.StringKind, "a string"}, {cue.BoolKind, "true or false"}, {cue.NumberKind, "a number"},
		{cue.ListKind, "a list"}, {cue.StructKind, "a struct"}, {cue.NullKind, "null"},
	} {
		if kinds&each.kind != 0 {
			names = append(names, each.name)
		}
	}
	if len(names) < 2 {
		return words.List(names)
	}
	return words.List(names[:len(names)-1]) + " or " + names[len(names)-1]
}

// describe names a value in a message, unless it may be a secret.
func describe(plain any, path model.Path) string {
	switch kind := kindOf(plain); {
	case isSensitive(path) || kind&(cue.StructKind|cue.ListKind|cue.NullKind) != 0:
		return kindWords(kind)
	case kind == cue.StringKind:
		return shorten(strconv.Quote(plain.(string)))
	case kind == cue.BoolKind:
		return fmt.Sprint(plain)
	}
	return fmt.Sprintf("the number %v", plain)
}
