package mistake

import (
	"cmp"
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"github.com/garboard/garboard/compiler/internal/diag"
)

// Misread returns the first piece of YAML in a file that is valid CUE too, with another meaning, or nil.
func (s Source) Misread(file *ast.File) (first *diag.Finding) {
	ast.Walk(file, func(node ast.Node) bool {
		if field, ok := node.(*ast.Field); ok && first == nil {
			first = cmp.Or(s.yamlValue(field), s.splitName(field))
		}
		return first == nil
	}, nil)
	return first
}

func nameOf(field *ast.Field) string {
	name, _, _ := ast.LabelName(field.Label)
	return cmp.Or(name, "the field")
}

// yamlValue finds a list with dashes, which CUE reads as negations, and a URL, whose // starts a comment.
func (s Source) yamlValue(field *ast.Field) *diag.Finding {
	if slices.Contains(schemes, nameOf(field)) && strings.HasPrefix(s.Text[field.Label.End().Offset():], "://") {
		return s.unquotedURL(field.Pos().Offset())
	}
	value := field.Value
	// An item such as cert-manager is a subtraction, with the dash in its first operand.
	for operation, ok := value.(*ast.BinaryExpr); ok; operation, ok = value.(*ast.BinaryExpr) {
		value = operation.X
	}
	negation, ok := value.(*ast.UnaryExpr)
	if !ok || negation.Op != token.SUB || negation.Pos().Line() == field.Pos().Line() {
		return nil
	}
	if dash := negation.Pos().Offset(); strings.HasPrefix(s.Text[dash:], "- ") {
		return s.dashList(dash)
	}
	return nil
}

// splitName finds `id: vars.vpc-id`, where what follows the dash resolves, but to the field itself.
func (s Source) splitName(field *ast.Field) *diag.Finding {
	operation, ok := field.Value.(*ast.BinaryExpr)
	if !ok || operation.Op != token.SUB && operation.Op != token.QUO {
		return nil
	}
	last, ok := operation.Y.(*ast.Ident)
	if !ok || last.Node != field.Value || last.Pos().RelPos() != token.NoSpace {
		return nil
	}
	word := s.WordAt(last.Pos().Offset())
	if head, selects := word.Head(); selects && (head == "cluster" || head == "params") {
		return word.AsReference()
	}
	return nil
}
