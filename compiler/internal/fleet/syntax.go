package fleet

import (
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/literal"
	"cuelang.org/go/cue/token"

	"github.com/garboard/garboard/compiler/model"
)

// syntaxIndex answers questions about the fleet's CUE as it was written, which
// evaluated values no longer can.
type syntaxIndex struct {
	files map[string]*ast.File
	// written holds the fields and list items whose whole path is spelt out.
	written map[string][]ast.Node
	survey
}

func newSyntaxIndex() *syntaxIndex {
	return &syntaxIndex{files: map[string]*ast.File{}, written: map[string][]ast.Node{}}
}

func pathKey(path model.Path) string { return strings.Join(path, "\x00") }

func (x *syntaxIndex) addLibrary(file *ast.File) {
	x.files[file.Filename] = file
	x.survey.add(file)
}

func (x *syntaxIndex) add(file *ast.File) {
	x.addLibrary(file)
	for _, declaration := range file.Decls {
		x.index(declaration, nil)
	}
}

func (x *syntaxIndex) index(node ast.Node, path model.Path) {
	record := func(step string, node, value ast.Node) {
		path := extend(path, step)
		x.written[pathKey(path)] = append(x.written[pathKey(path)], node)
		x.index(value, path)
	}
	switch node := node.(type) {
	case *ast.Field:
		if name, _, err := ast.LabelName(node.Label); err == nil {
			record(name, node, node.Value)
		}
	case *ast.ListLit:
		for i, item := range node.Elts {
			if _, shifts := item.(*ast.Comprehension); shifts {
				break
			}
			record(strconv.Itoa(i), item, item)
		}
	case *ast.StructLit:
		for _, element := range node.Elts {
			x.index(element, path)
		}
	case *ast.Comprehension:
		x.index(node.Value, path)
	case *ast.EmbedDecl:
		x.index(node.Expr, path)
	case *ast.BinaryExpr:
		x.index(node.X, path)
		x.index(node.Y, path)
	}
}

func position(pos token.Pos) model.Position {
	if !pos.IsValid() || pos.Filename() == "" {
		return model.Position{}
	}
	return model.Position{File: pos.Filename(), Line: pos.Line(), Column: pos.Column()}
}

func holds(node ast.Node, pos token.Pos) bool {
	return node.Pos().IsValid() && node.Pos().Filename() == pos.Filename() &&
		node.Pos().Offset() <= pos.Offset() && pos.Offset() < node.End().Offset()
}

// around returns the nodes that hold a position, outermost first.
func (x *syntaxIndex) around(pos token.Pos) []ast.Node {
	file := x.files[pos.Filename()]
	if file == nil {
		return nil
	}
	var nodes []ast.Node
	ast.Walk(file, func(node ast.Node) bool {
		if node != file && !holds(node, pos) {
			return false
		}
		nodes = append(nodes, node)
		return true
	}, nil)
	return nodes
}

// fieldAt returns the innermost field of a name that holds a position.
func (x *syntaxIndex) fieldAt(pos token.Pos, name string) *ast.Field {
	for _, node := range slices.Backward(x.around(pos)) {
		if field, ok := node.(*ast.Field); ok && labelOf(field) == name {
			return field
		}
	}
	return nil
}

func labelOf(field *ast.Field) string {
	name, _, _ := ast.LabelName(field.Label)
	return name
}

// referenceAt returns the reference, such as cluster.vars.region, that ends at a position.
func (x *syntaxIndex) referenceAt(pos token.Pos) model.Path {
	for _, node := range slices.Backward(x.around(pos)) {
		switch node.(type) {
		case *ast.SelectorExpr, *ast.IndexExpr:
			return spell(node, 0)
		}
	}
	return nil
}

// spell returns the steps of a reference, seeing through `let` and helper fields.
func spell(node ast.Node, hops int) model.Path {
	const mostHops = 20 // helpers may refer to each other
	switch node := node.(type) {
	case *ast.SelectorExpr:
		name, _, _ := ast.LabelName(node.Sel)
		return extend(spell(node.X, hops), name)
	case *ast.IndexExpr:
		step := "?"
		if index, ok := node.Index.(*ast.BasicLit); ok {
			if step = index.Value; index.Kind == token.STRING {
				step, _ = literal.Unquote(index.Value)
			}
		}
		return extend(spell(node.X, hops), step)
	case *ast.LetClause:
		return spell(node.Expr, hops)
	case *ast.Ident:
		if node.Name != "cluster" && node.Node != nil && hops < mostHops {
			if path := spell(node.Node, hops+1); len(path) > 1 {
				return path
			}
		}
		return model.Path{node.Name}
	}
	return nil
}

// shadowAt looks in the field at a position for a reference to `cluster` or
// `params` that a nearer field of the same name has captured, and returns both.
func (x *syntaxIndex) shadowAt(pos token.Pos) (reference *ast.Ident, captor *ast.Field) {
	var innermost ast.Node
	for _, node := range x.around(pos) {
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
		if ok && reference == nil && ident.Node != nil && (ident.Name == "cluster" || ident.Name == "params") {
			if field := x.fieldAt(ident.Node.Pos(), ident.Name); field != nil && field.Label.Pos() != ident.Pos() && x.isNested(field) {
				reference, captor = ident, field
			}
		}
		return reference == nil
	}, nil)
	return reference, captor
}

// isNested reports whether a field lies in the data of an addon, not directly in it.
func (x *syntaxIndex) isNested(field *ast.Field) bool {
	return slices.ContainsFunc(x.around(field.Pos()), func(node ast.Node) bool {
		outer, ok := node.(*ast.Field)
		return ok && outer != field && slices.Contains([]string{"helm", "values", "resources", "patches", "application", "params", "overrides"}, labelOf(outer))
	})
}
