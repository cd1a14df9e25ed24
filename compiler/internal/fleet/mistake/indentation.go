package mistake

import (
	"fmt"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
)

// Stray is a field that is indented as a child of the field before it, but is its sibling.
// The file may mean just what CUE reads, so this alone is no error.
type Stray struct {
	diag.Finding
	// FirstLine is that of the field before it.
	FirstLine int
}

// FirstStray returns nil if the indentation of a file agrees with its braces.
func (s Source) FirstStray(file *ast.File) (first *Stray) {
	ast.Walk(file, func(node ast.Node) bool {
		var found *Stray
		switch node := node.(type) {
		case *ast.File:
			found = s.strayAmong(node.Decls)
		case *ast.StructLit:
			found = s.strayAmong(node.Elts)
		}
		if found != nil && (first == nil || found.At.Line < first.At.Line) {
			first = found
		}
		return true
	}, nil)
	return first
}

func (s Source) strayAmong(siblings []ast.Decl) *Stray {
	for i := 1; i < len(siblings); i++ {
		before, followsField := siblings[i-1].(*ast.Field)
		stray, isField := siblings[i].(*ast.Field)
		if !followsField || !isField || stray.Pos().RelPos() < token.Newline {
			continue
		}
		parent := s.apparentParent(before, stray)
		// One that starts from the same name again is written as CUE reads it.
		if parent == nil || s.labelText(stray) == s.labelText(before) {
			continue
		}
		const format = "%s is indented under %s, but is not inside it: CUE goes by braces, not by indentation"
		hint := fmt.Sprintf("write `%s: {`, and `}` after its last field", s.labelText(parent))
		finding := s.finding(stray.Pos().Offset(), fmt.Sprintf(format, nameOf(stray), nameOf(parent)), hint)
		at := s.position(parent.Pos().Offset())
		finding.Notes = []model.Note{{Message: "without braces, this takes only one field", Position: at}}
		return &Stray{Finding: *finding, FirstLine: before.Pos().Line()}
	}
	return nil
}

func (s Source) labelText(field *ast.Field) string {
	return s.text(span{field.Label.Pos().Offset(), field.Label.End().Offset()})
}

// margin returns the tabs and spaces that a field's line starts with.
func (s Source) margin(field *ast.Field) string {
	line := s.text(lineAround(s.Text, field.Pos().Offset()))
	return strings.TrimSuffix(line, strings.TrimLeft(line, " \t"))
}

// apparentParent returns the field, in a chain such as `a: b: c: 1` that is spread
// over several lines, to which YAML would give a later field. It may be nil.
func (s Source) apparentParent(chain, later *ast.Field) (parent *ast.Field) {
	for field := chain; ; {
		inner, ok := field.Value.(*ast.StructLit)
		if !ok || inner.Lbrace.IsValid() || len(inner.Elts) != 1 {
			return parent
		}
		child, ok := inner.Elts[0].(*ast.Field)
		if !ok {
			return parent
		}
		// A tab has no certain width, so margins are compared as text.
		margin := s.margin(child)
		isIndented := child.Pos().Line() > field.Pos().Line() && len(margin) > len(s.margin(chain))
		if isIndented && strings.HasPrefix(s.margin(later), margin) {
			parent = field
		}
		field = child
	}
}
