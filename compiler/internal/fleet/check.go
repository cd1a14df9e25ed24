package fleet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/suggest"
)

// check reports each way in which plain data does not have a shape. It skips
// incomplete values, whose errors come from CUE.
func (l *loader) check(plain any, expected *shape, path model.Path, where scope) bool {
	if _, skip := plain.(incomplete); skip || expected.kinds == cue.TopKind {
		return true
	}
	mismatchMessage := func(want string) string {
		return fmt.Sprintf("%s must be %s, not %s", path, want, describe(plain, path))
	}
	mismatch := func(want, hint string) bool { return l.reject(where, path, hint, "%s", mismatchMessage(want)) }
	if expected.kinds&kindOf(plain) == 0 {
		finding := typeAdvice(plain, expected, path)
		finding.At = l.locateIn(where, path)
		finding.Message = mismatchMessage(kindWords(expected.kinds))
		l.report(where.annotate(finding, path))
		return false
	}

	ok := true
	switch plain := plain.(type) {
	case map[string]any:
		return l.checkFields(plain, expected, path, where)
	case []any:
		for i, item := range plain {
			ok = l.check(item, expected.item, extend(path, strconv.Itoa(i)), where) && ok
		}
	default:
		if !expected.admits(plain) {
			return mismatch(cmp.Or(expected.want, "set"), "")
		}
	}
	return ok
}

func (l *loader) checkFields(plain map[string]any, expected *shape, path model.Path, where scope) bool {
	ok := true
	absent := slices.DeleteFunc(slices.Sorted(maps.Keys(expected.fields)), func(name string) bool {
		_, present := plain[name]
		return present
	})
	// A required field that is only misspelt is not also reported as missing.
	var misspelt []string
	for _, name := range slices.Sorted(maps.Keys(plain)) {
		if field := cmp.Or(expected.fields[name], expected.rest); field != nil {
			ok = l.check(plain[name], field, extend(path, name), where) && ok
			continue
		}
		closest, _ := suggest.Closest(name, absent)
		misspelt = append(misspelt, closest)
		finding := unknownFieldAdvice(name, expected, path)
		finding.At = l.locateIn(where, extend(path, name))
		finding.Message = fmt.Sprintf("%s has no field %q", cmp.Or(path.String(), "the top level"), name)
		l.report(where.annotate(finding, extend(path, name)))
		ok = false
	}
	for _, name := range expected.required {
		if slices.Contains(absent, name) && !slices.Contains(misspelt, name) && !where.awaitsCluster {
			field := extend(path, name)
			want := cmp.Or(expected.fields[name].want, kindWords(expected.fields[name].kinds))
			ok = l.reject(where, path, fmt.Sprintf("set %s to %s", field, want), "%s is required", field)
		}
	}
	return ok
}

// unknownFieldAdvice returns a finding that has only the hint or correction for an unknown field.
func unknownFieldAdvice(name string, expected *shape, path model.Path) diag.Finding {
	if hint := commonMistakeHint(name, expected, path); hint != "" {
		return diag.Finding{Hint: hint}
	}
	known := slices.Sorted(maps.Keys(expected.fields))
	if correction := suggest.Correct(name, known); correction.Meant != "" {
		return diag.Finding{Correction: correction}
	}
	for _, parent := range known {
		if expected.fields[parent].fields[name] != nil {
			return diag.Finding{Hint: "it belongs under " + parent}
		}
	}
	if len(path) == 0 {
		return diag.Finding{Hint: "if it is a helper, name it _" + name}
	}
	return diag.Finding{Hint: "its fields are " + strings.Join(known, ", ")}
}

func commonMistakeHint(name string, expected *shape, path model.Path) string {
	switch {
	case len(path) == 0 && name == "cluster":
		return "declare it inside each addon that reads it, as `cluster: _`; clusters themselves go under `clusters`"
	case name == "helm" && expected.fields["values"] != nil:
		return "an override sets version, values and valuesFiles directly, without helm"
	case name == "enabled" && expected.fields["helm"] != nil:
		return "`selector: {}` turns an addon on everywhere; a cluster can set addons.<name>.enabled"
	case name == "spec" && expected.fields["sourceRepos"] != nil:
		return "a project's fields stand directly under its name, without spec"
	}
	return ""
}

// typeAdvice returns a finding that has only the hint and rewrite for a value of the wrong type.
func typeAdvice(plain any, expected *shape, path model.Path) diag.Finding {
	switch kind := kindOf(plain); {
	case expected.kinds&cue.StringKind != 0 && kind&(cue.NumberKind|cue.BoolKind) != 0 && !isSensitive(path):
		return diag.Finding{Hint: fmt.Sprintf(`put it in quotes: "%v"`, plain), Rewrites: diag.Quote.Rewrites()}
	case expected.kinds&cue.ListKind != 0 && expected.item.kinds&kind != 0:
		return diag.Finding{Hint: "put it in brackets: [...]", Rewrites: diag.Bracket.Rewrites()}
	case expected.kinds == cue.BoolKind:
		return diag.Finding{Hint: "write true or false, without quotes", Rewrites: diag.Unquote.Rewrites()}
	case expected.kinds&cue.NumberKind != 0 && kind == cue.StringKind:
		return diag.Finding{Rewrites: diag.Unquote.Rewrites()}
	}
	return diag.Finding{}
}
