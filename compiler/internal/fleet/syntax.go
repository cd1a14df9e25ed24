package fleet

import (
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"github.com/garboard/garboard/compiler/model"
)

// syntaxIndex answers questions about the fleet's CUE as it was written, which
// evaluated values no longer can.
type syntaxIndex struct {
	files map[string]*ast.File
	// shrunk gives back as they were the files whose clusters have been emptied.
	shrunk map[string]func() *ast.File
	// written holds the fields and list items whose whole path is spelt out.
	written map[string][]ast.Node
	usage
}

func newSyntaxIndex() *syntaxIndex {
	x := &syntaxIndex{files: map[string]*ast.File{}, written: map[string][]ast.Node{}}
	x.shrunk = map[string]func() *ast.File{}
	x.varReads.names = map[string]bool{}
	return x
}

// pathSeparator joins the steps of a path into a map key.
const pathSeparator = "\x00"

func pathKey(path model.Path) string { return strings.Join(path, pathSeparator) }

func (x *syntaxIndex) addLibrary(file *ast.File) {
	x.files[file.Filename] = file
	x.usage.add(file)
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
			// The indexes after a comprehension are not known.
			if _, ok := item.(*ast.Comprehension); ok {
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

func contains(node ast.Node, pos token.Pos) bool {
	return node.Pos().IsValid() && node.Pos().Filename() == pos.Filename() &&
		node.Pos().Offset() <= pos.Offset() && pos.Offset() < node.End().Offset()
}

// enclosing returns the nodes that hold a position, outermost first.
func (x *syntaxIndex) enclosing(pos token.Pos) []ast.Node {
	file := x.files[pos.Filename()]
	if file == nil {
		return nil
	}
	if whole := x.shrunk[file.Filename]; whole != nil {
		file = whole()
	}
	var nodes []ast.Node
	ast.Walk(file, func(node ast.Node) bool {
		if node != file && !contains(node, pos) {
			return false
		}
		nodes = append(nodes, node)
		return true
	}, nil)
	return nodes
}

// fieldAt returns the innermost field of a name that holds a position.
func (x *syntaxIndex) fieldAt(pos token.Pos, name string) *ast.Field {
	for _, node := range slices.Backward(x.enclosing(pos)) {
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
