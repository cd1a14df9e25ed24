package appset

import (
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// selector is a label selector whose values may be any text, as Argo CD's are.
type selector []requirement

type requirement struct {
	key, operator string
	values        []string
}

func (e *expansion) selector(spec map[string]any, path model.Path) (selector, bool) {
	var result selector
	before := len(e.faults)
	add := func(r requirement, at ...string) {
		takesValues := r.operator == "In" || r.operator == "NotIn"
		switch {
		case len(validation.IsQualifiedName(r.key)) > 0:
			e.invalid(extend(path, at...), "", "a selector's key must be a valid label key, and %q is not", r.key)
		case !takesValues && r.operator != "Exists" && r.operator != "DoesNotExist":
			const hint = "write one of: In, NotIn, Exists, DoesNotExist"
			e.invalid(extend(path, append(at, "operator")...), hint, "%q is not an operator of selectors", r.operator)
		case takesValues && len(r.values) == 0:
			e.invalid(extend(path, at...), "", "the operator %s needs values", r.operator)
		case !takesValues && len(r.values) > 0:
			e.invalid(extend(path, at...), "", "the operator %s takes no values", r.operator)
		}
		result = append(result, r)
	}
	for _, key := range manifest.Keys(spec, "matchLabels") {
		add(requirement{key, "In", []string{manifest.String(spec, "matchLabels", key)}}, "matchLabels", key)
	}
	for i, each := range manifest.List(spec, "matchExpressions") {
		expression := requirement{
			key:      manifest.String(each, "key"),
			operator: manifest.String(each, "operator"),
			values:   manifest.Strings(each, "values"),
		}
		add(expression, "matchExpressions", strconv.Itoa(i))
	}
	return result, len(e.faults) == before
}

func (s selector) matches(labels map[string]string) bool {
	return !slices.ContainsFunc(s, func(r requirement) bool {
		value, holds := labels[r.key]
		if len(r.values) > 0 {
			holds = holds && slices.Contains(r.values, value)
		}
		return holds != (r.operator == "In" || r.operator == "Exists")
	})
}

// Selects reports whether a label selector is valid and matches.
func Selects(spec map[string]any, labels map[string]string) bool {
	parsed, ok := new(expansion).selector(spec, nil)
	return ok && parsed.matches(labels)
}
