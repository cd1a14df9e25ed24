package fleet

import (
	"slices"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/literal"
	"cuelang.org/go/cue/token"

	"github.com/garboard/garboard/compiler/model"
)

// referenceAt returns the reference, such as cluster.vars.region, that ends at a position.
func (x *syntaxIndex) referenceAt(pos token.Pos) model.Path {
	for _, node := range slices.Backward(x.enclosing(pos)) {
		switch node.(type) {
		case *ast.SelectorExpr, *ast.IndexExpr:
			return referencePath(node, 0)
		}
	}
	return nil
}

// referencePath returns the steps of a reference, seeing through `let` and helper fields.
func referencePath(node ast.Node, hops int) model.Path {
	const maxHops = 20 // helpers may refer to each other
	switch node := node.(type) {
	case *ast.SelectorExpr:
		name, _, _ := ast.LabelName(node.Sel)
		return extend(referencePath(node.X, hops), name)
	case *ast.IndexExpr:
		step := "?"
		if index, ok := node.Index.(*ast.BasicLit); ok {
			step = index.Value
			if index.Kind == token.STRING {
				step, _ = literal.Unquote(index.Value)
			}
		}
		return extend(referencePath(node.X, hops), step)
	case *ast.LetClause:
		return referencePath(node.Expr, hops)
	case *ast.Ident:
		if node.Name != "cluster" && node.Node != nil && hops < maxHops {
			if path := referencePath(node.Node, hops+1); len(path) > 1 {
				return path
			}
		}
		return model.Path{node.Name}
	}
	return nil
}

// shadowAt looks in the field at a position for a reference to `cluster` or
// `params` that a nearer field of the same name shadows, and returns both.
func (x *syntaxIndex) shadowAt(pos token.Pos) (reference *ast.Ident, shadowing *ast.Field) {
	var innermost ast.Node
	for _, node := range x.enclosing(pos) {
		switch node.(type) {
		case *ast.Field, *ast.Comprehension:
			innermost = node
		}
	}
	if innermost == nil {
		return nil, nil
	}
	ast.Walk(innermost, func(node ast.Node) bool {
		ident, ok := node.(*ast.Ident)
		if !ok || reference != nil || ident.Node == nil || ident.Name != "cluster" && ident.Name != "params" {
			return reference == nil
		}
		field := x.fieldAt(ident.Node.Pos(), ident.Name)
		if field != nil && field.Label.Pos() != ident.Pos() && x.isNested(field) {
			reference, shadowing = ident, field
		}
		return reference == nil
	}, nil)
	return reference, shadowing
}

// isNested reports whether a field lies in the data of an addon, not directly in it.
func (x *syntaxIndex) isNested(field *ast.Field) bool {
	dataFields := []string{"helm", "values", "resources", "patches", "application", "params", "overrides"}
	return slices.ContainsFunc(x.enclosing(field.Pos()), func(node ast.Node) bool {
		outer, ok := node.(*ast.Field)
		return ok && outer != field && slices.Contains(dataFields, labelOf(outer))
	})
}
