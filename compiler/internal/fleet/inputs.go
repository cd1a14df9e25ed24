package fleet

import (
	"fmt"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/format"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// This file explains errors in an addon's inputs: its cluster and its params.

// reportAddonErrors reports the errors of an addon as evaluated for a cluster, and
// returns whether there were none.
func (l *loader) reportAddonErrors(err error, d *definition, where scope) bool {
	var others []*fieldError
	explained := false
	for _, e := range l.fieldErrors(err) {
		if l.reportInputError(e, d, where) {
			explained = true
		} else {
			others = append(others, e)
		}
	}
	for _, e := range others {
		// A value that is computed from a missing input is unset too, which needs no second finding.
		isConsequence := e.isUnset() || e.isAbsentField() && e.mentions("required")
		if !explained || !isConsequence {
			l.report(where.annotate(l.explain(e, where), e.path))
		}
	}
	return err == nil
}

// reportInputError reports an error whose cause is in the addon's cluster or params.
// It returns false for any other error.
func (l *loader) reportInputError(e *fieldError, d *definition, where scope) bool {
	if _, shadowed := l.explainShadow(e, where); shadowed {
		return false
	}
	inAddon := e.path[min(len(d.path), len(e.path)):]
	switch {
	case e.isAbsentField():
		key := clusterKeyOf(l.referenceOf(e))
		if key == nil || len(e.positions) == 0 || manifest.Get(where.cluster.input, key...) != nil {
			return false
		}
		l.noteMissing(d, where, key, position(e.positions[0]))
	case len(inAddon) < 2 || inAddon[0] != "cluster" && inAddon[0] != "params":
		return false
	case inAddon[0] == "cluster" && e.isUnset():
		l.noteMissing(d, where, inAddon[1:], l.locateIn(where, e.path))
	case inAddon[0] == "cluster":
		value := manifest.Get(where.cluster.input, inAddon[1:]...)
		if value == nil {
			return false
		}
		l.reportInvalidInput(d, where, inAddon, value, where.cluster.locateInput(inAddon[1:]))
	case e.isUnset():
		if second := l.explainSecondDefault(e.path, where); second != nil {
			l.report(where.annotate(*second, nil))
			break
		}
		l.report(where.annotate(diag.Finding{
			At:      l.locateIn(where, e.path),
			Message: fmt.Sprintf("%s has no default for %s, and nothing sets it", where.addon, inAddon),
			Hint:    fmt.Sprintf("set clusters.<name>.%s, or mark a default with *", extend(d.path, inAddon...)),
		}, nil))
	default:
		for _, layer := range slices.Backward(where.params) {
			if value := manifest.Get(layer.Values, inAddon[1:]...); value != nil {
				l.reportInvalidInput(d, where, inAddon, value, layer.Origin.At(inAddon[1:]...))
				return true
			}
		}
		return false
	}
	return true
}

// clusterKeyOf returns the var, label or server that a reference reads from `cluster`, or nil.
func clusterKeyOf(reference model.Path) model.Path {
	start := slices.IndexFunc(reference, func(step string) bool {
		return step == "vars" || step == "labels" || step == "server"
	})
	if start < 0 || slices.Contains([]string{"clusters", "params", "addons"}, reference[0]) {
		return nil
	}
	return reference[start:]
}

// describeConstraint returns a constraint as CUE, if that fits in a message and reveals no secret.
func describeConstraint(declared cue.Value, path model.Path) string {
	text, err := format.Node(declared.Syntax())
	if err != nil || !declared.Exists() || strings.Contains(string(text), "\n") || isSensitive(path) {
		return "another value"
	}
	return shorten(string(text))
}

// reportInvalidInput reports a var or param that fails the addon's constraint, at the line that sets it.
func (l *loader) reportInvalidInput(d *definition, where scope, inAddon model.Path, value any, at model.Position) {
	declared := d.value
	for _, step := range inAddon {
		declared = declaredField(declared, step)
	}
	name := strings.TrimPrefix(inAddon.String(), "cluster.")
	constraint := describeConstraint(declared, inAddon)
	finding := diag.Finding{
		At:      at,
		Message: fmt.Sprintf("%s is %s, but %s needs %s", name, describe(value, inAddon), where.addon, constraint),
		Notes:   []model.Note{{Message: "required here", Position: l.locateIn(where, extend(d.path, inAddon...))}},
	}
	kind := kindOf(value)
	lacksQuotes := declared.IncompleteKind() == cue.StringKind && kind&(cue.NumberKind|cue.BoolKind) != 0
	switch {
	case lacksQuotes && !isSensitive(inAddon):
		finding.Hint = fmt.Sprintf(`put it in quotes: "%v"`, value)
		finding.Rewrites = diag.Quote.Rewrites()
	case inAddon[0] == "params" && declared.IsConcrete() && declared.Kind() == kind:
		example := fmt.Sprintf("`%s | *%s`", declared.Kind(), constraint)
		finding.Hint = "a param that may be overridden is declared with a default, as in " + example
	}
	l.report(where.annotate(finding, nil))
}
