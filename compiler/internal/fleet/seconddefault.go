package fleet

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/format"
	"cuelang.org/go/cue/token"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
)

// explainSecondDefault returns the finding for a field that has no value as its defaults disagree, or nil.
func (l *loader) explainSecondDefault(path model.Path, where scope) *diag.Finding {
	value := lookup(l.root, path...)
	if where.filled != nil && len(path) > 2 && path[0] == "addons" {
		value = lookup(where.filled(), path[2:]...)
	}
	defaults := l.defaultsOf(cue.Dereference(value), path)
	if len(defaults) < 2 {
		return nil
	}
	// The field in which they are written may not be the one at path, which may only refer to it.
	first, second := defaults[0], defaults[1]
	name := path[len(path)-1]
	for _, node := range l.syntax.enclosing(second.Pos()) {
		if field, ok := node.(*ast.Field); ok {
			name = labelOf(field)
		}
	}
	message := name + " has two defaults, so neither counts"
	hint := "keep one *: a value without it replaces the default"
	if !isSensitive(extend(path, name)) {
		message = fmt.Sprintf("%s has two defaults, %s and %s, so neither counts",
			name, textOf(first.X), textOf(second.X))
		hint = fmt.Sprintf("keep one *: write `%s: %s` to replace the default", model.Path{name}, textOf(second.X))
	}
	return &diag.Finding{
		At:      position(second.Pos()),
		Message: message,
		Hint:    hint,
		Notes:   []model.Note{{Message: "the other default", Position: position(first.Pos())}},
	}
}

// defaultsOf returns the distinct defaults that are written for a value, in the order of the files.
func (l *loader) defaultsOf(value cue.Value, path model.Path) []*ast.UnaryExpr {
	fields := slices.Clone(l.syntax.written[pathKey(path)])
	if steps := value.Path().Selectors(); len(steps) > 0 {
		name := strings.Trim(steps[len(steps)-1].String(), `"`)
		for _, pos := range conjunctPositions(value) {
			if field := l.syntax.fieldAt(pos, name); field != nil {
				fields = append(fields, field)
			}
		}
	}
	byText := map[string]*ast.UnaryExpr{}
	for _, field := range fields {
		ast.Walk(field, func(node ast.Node) bool {
			if mark, ok := node.(*ast.UnaryExpr); ok && mark.Op == token.MUL && byText[textOf(mark.X)] == nil {
				byText[textOf(mark.X)] = mark
			}
			_, isStruct := node.(*ast.StructLit)
			return !isStruct
		}, nil)
	}
	return slices.SortedFunc(maps.Values(byText), func(a, b *ast.UnaryExpr) int { return a.Pos().Compare(b.Pos()) })
}

func textOf(expression ast.Expr) string {
	text, _ := format.Node(expression)
	return shorten(strings.Join(strings.Fields(string(text)), " "))
}
