package mistake

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
)

// freeForm names the fields that take any keys.
var freeForm = []string{"values", "vars", "params", "resources", "application", "patch", "require"}

// Misread returns the first piece of YAML in a file that is valid CUE too, with another meaning, or nil.
// It is a warning where the fleet may well compile in spite of it.
func (s Source) Misread(file *ast.File) (first *diag.Finding) {
	freeFormDepth := 0
	isFreeForm := func(node ast.Node) bool {
		field, ok := node.(*ast.Field)
		return ok && slices.Contains(freeForm, nameOf(field))
	}
	ast.Walk(file, func(node ast.Node) bool {
		var found *diag.Finding
		switch node := node.(type) {
		case *ast.File:
			found = s.strayField(node.Decls, model.Error)
		case *ast.StructLit:
			severity := model.Error
			if freeFormDepth > 0 {
				severity = model.Warning
			}
			found = s.strayField(node.Elts, severity)
		case *ast.Field:
			found = cmp.Or(s.yamlValue(node), s.splitName(node))
		}
		if found != nil && (first == nil || outranks(found, first)) {
			first = found
		}
		if isFreeForm(node) {
			freeFormDepth++
		}
		return true
	}, func(node ast.Node) {
		if isFreeForm(node) {
			freeFormDepth--
		}
	})
	return first
}

// outranks puts errors before warnings, and then goes by the line.
func outranks(a, b *diag.Finding) bool {
	if (a.Severity == model.Warning) != (b.Severity == model.Warning) {
		return b.Severity == model.Warning
	}
	return a.At.Line < b.At.Line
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

// strayField finds a field that is indented as a child of the field before it, but is its sibling.
func (s Source) strayField(siblings []ast.Decl, severity model.Severity) *diag.Finding {
	for i := 1; i < len(siblings); i++ {
		before, followsField := siblings[i-1].(*ast.Field)
		stray, isField := siblings[i].(*ast.Field)
		if !followsField || !isField || stray.Pos().RelPos() < token.Newline {
			continue
		}
		parent := apparentParent(before, stray)
		if parent == nil {
			continue
		}
		const format = "%s is indented under %s, but is not inside it: CUE goes by braces, not by indentation"
		hint := fmt.Sprintf("write `%s: {`, and `}` after its last field", s.labelText(parent))
		finding := s.finding(stray.Pos().Offset(), fmt.Sprintf(format, nameOf(stray), nameOf(parent)), hint)
		finding.Severity = severity
		at := s.position(parent.Pos().Offset())
		finding.Notes = []model.Note{{Message: "without braces, this takes only one field", Position: at}}
		return finding
	}
	return nil
}

func (s Source) labelText(field *ast.Field) string {
	return s.text(span{field.Label.Pos().Offset(), field.Label.End().Offset()})
}

// apparentParent returns the field, in a chain such as `a: b: c: 1` that is spread
// over several lines, to which YAML would give a later field. It may be nil.
func apparentParent(chain, later *ast.Field) (parent *ast.Field) {
	for field := chain; ; {
		inner, ok := field.Value.(*ast.StructLit)
		if !ok || inner.Lbrace.IsValid() || len(inner.Elts) != 1 {
			return parent
		}
		child, ok := inner.Elts[0].(*ast.Field)
		if !ok {
			return parent
		}
		column := child.Pos().Column()
		isIndented := child.Pos().Line() > field.Pos().Line() && column > chain.Pos().Column()
		if isIndented && column <= later.Pos().Column() {
			parent = field
		}
		field = child
	}
}
