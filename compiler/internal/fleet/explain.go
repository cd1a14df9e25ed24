package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cuelang.org/go/cue"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/suggest"
)

// explain turns CUE's error about a field into a finding in plain words.
func (l *loader) explain(e *fieldError, where scope) diag.Finding {
	field := cmp.Or(e.path.String(), "the fleet")
	finding := diag.Finding{Message: field + ": " + e.text()}
	if len(e.positions) > 0 {
		finding.At = position(e.positions[0])
	} else {
		finding.At = l.locateIn(where, e.path)
	}
	if shadowed, ok := l.explainShadow(e, where); ok {
		return shadowed
	}
	if mistaken := l.explainMistake(e, where); mistaken != nil {
		return *mistaken
	}
	switch {
	case e.mentions("reference %q not found"):
		return l.explainReference(e.name(), finding.At)
	case e.mentions("conflicting values", "invalid value", "incompatible list", "empty disjunction"):
		return l.explainConflict(e, where)
	case e.isAbsentField():
		reference := l.referenceOf(e)
		finding.Message = fmt.Sprintf("%s is not set", reference)
		finding.Correction = suggest.Correct(e.name(), l.siblings(reference, where))
	case e.isUnset():
		finding.At = l.locateIn(where, e.path)
		finding.Message = field + " has no value"
		if e.mentions("incomplete value") && e.arg(0) != "_" {
			finding.Message += ", only the constraint " + e.arg(0)
		}
		finding.Hint = "give it a value, or mark a default with *, as in `string | *\"text\"`"
	case e.mentions("preference mark not allowed"):
		finding.Message = "a * marks the default among alternatives, and there is no other here"
		finding.Hint = "remove the *, or add what else is allowed, as in `*1 | int`"
	case e.mentions("cycle"):
		finding.Message = field + " refers to itself"
		finding.Hint = "a name refers to the nearest field that has it; reach an outer one through `let other = name`"
	case e.mentions("field not allowed"):
		finding.At = l.locateIn(where, e.path)
		finding.Message = field + " is not among the fields of the #Definition that it is unified with"
		finding.Hint = "a definition is closed at every depth; add the field or `...` to it, or use a _hidden helper"
	}
	return finding
}

func (l *loader) referenceOf(e *fieldError) model.Path {
	if len(e.positions) > 0 {
		if reference := l.syntax.referenceAt(e.positions[0]); len(reference) > 1 {
			reference[len(reference)-1] = e.name()
			return reference
		}
	}
	return model.Path{e.name()}
}

// siblings returns the fields beside the one that a reference names.
func (l *loader) siblings(reference model.Path, where scope) []string {
	parent := reference[:len(reference)-1]
	value := lookup(l.root, parent...)
	if len(parent) > 0 && strings.HasPrefix(parent[0], "_") {
		for fields, err := l.root.Fields(cue.Hidden(true)); err == nil && fields.Next(); {
			if fields.Selector().String() == parent[0] {
				value = lookup(fields.Value(), parent[1:]...)
			}
		}
	}
	if where.filled != nil && !value.Exists() {
		value = lookup(where.filled(), parent...)
	}
	return manifest.Keys(export(value, 1))
}

// explainReference explains a name that CUE cannot resolve.
func (l *loader) explainReference(name string, at model.Position) diag.Finding {
	const lexicalScope = "CUE finds a name only in the text around it"
	switch name {
	case "cluster":
		return diag.Finding{
			At:      at,
			Message: "`cluster` is not declared where it is read",
			Hint:    "add `cluster: _` to the addon, inside the same braces: " + lexicalScope,
		}
	case "params":
		return diag.Finding{
			At:      at,
			Message: "`params` is not declared where it is read",
			Hint:    "declare the addon's params inside the same braces, or add `params: _` there: " + lexicalScope,
		}
	}

	correction := suggest.Correct(name, l.topLevelNames())
	return diag.Finding{
		At:         at,
		Message:    fmt.Sprintf("nothing named %s is declared here", name),
		Hint:       cmp.Or(correction.Hint(), fmt.Sprintf("if it is text, put it in quotes: %q", name)),
		Correction: correction,
	}
}

// explainShadow explains an error whose cause is a nested field that shadows `cluster` or `params`.
func (l *loader) explainShadow(e *fieldError, where scope) (diag.Finding, bool) {
	if !e.isAbsentField() && !e.isUnset() && !e.mentions("cycle", "invalid operand") {
		return diag.Finding{}, false
	}
	positions := slices.Clone(e.positions)
	for _, node := range l.syntax.written[pathKey(e.path)] {
		positions = append(positions, node.Pos())
	}
	if where.filled != nil && len(e.path) > 2 {
		positions = append(positions, lookup(where.filled(), e.path[2:]...).Pos())
	}
	for _, pos := range positions {
		if reference, shadowing := l.syntax.shadowAt(pos); reference != nil {
			const message = "`%[1]s` here means a nearer field that is also named %[1]s, not the addon's"
			name := reference.Name
			return diag.Finding{
				At:      position(reference.Pos()),
				Message: fmt.Sprintf(message, name),
				Hint:    fmt.Sprintf(`put that field's name in quotes, as "%s": ..., and it hides nothing`, name),
				Notes:   []model.Note{{Message: "the nearer field", Position: position(shadowing.Pos())}},
			}, true
		}
	}
	return diag.Finding{}, false
}
