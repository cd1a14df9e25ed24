package edit

import (
	"fmt"
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/literal"
	"cuelang.org/go/cue/parser"
)

func (d *Document) parseCUE() error {
	// The parser drops the carriage returns of a multi-line string, and would then misplace its end.
	file, err := parser.ParseFile(d.name, strings.ReplaceAll(d.content, "\r\n", "\n"))
	if err != nil {
		return fmt.Errorf("%s is not valid CUE: %w", d.name, err)
	}
	ast.Walk(file, func(syntax ast.Node) bool {
		// The parser links an identifier to what it refers to, and leaves labels without a link.
		if identifier, ok := syntax.(*ast.Ident); ok && identifier.Node != nil && identifier.Scope != nil {
			d.references = append(d.references, reference{identifier.Name, d.cueSpan(identifier).start})
		}
		return true
	}, nil)
	root := &Node{document: d, kind: mapping, value: span{0, len(d.content)}}
	for _, declaration := range file.Decls {
		root.adopt(d.cueNode(declaration))
	}
	d.roots = []*Node{root}
	return nil
}

// reference is the use of a field or let clause of the same file.
type reference struct {
	name   string
	offset int
}

// Refers reports whether a CUE value uses a name that its file declares.
func (n *Node) Refers(name string) bool {
	return slices.ContainsFunc(n.document.references, func(each reference) bool {
		return each.name == name && each.offset >= n.value.start && each.offset < n.value.end
	})
}

func (d *Document) cueSpan(syntax ast.Node) span {
	start, _ := d.offset(syntax.Pos().Line(), syntax.Pos().Column(), true)
	end, _ := d.offset(syntax.End().Line(), syntax.End().Column(), true)
	return span{start, end}
}

func (d *Document) cueNode(syntax ast.Node) *Node {
	node := &Node{document: d, value: d.cueSpan(syntax)}
	node.start = node.value.start
	switch syntax := syntax.(type) {
	case *ast.Field:
		node = d.cueNode(syntax.Value)
		node.label = d.cueSpan(syntax.Label)
		node.start = node.label.start
		// A pattern or an interpolated label has no name.
		node.name, _, _ = ast.LabelName(syntax.Label)
	case *ast.StructLit:
		node.kind = mapping
		node.isEnclosed = syntax.Lbrace.IsValid()
		for _, declaration := range syntax.Elts {
			node.adopt(d.cueNode(declaration))
		}
	case *ast.ListLit:
		node.kind = list
		node.isEnclosed = true
		for _, item := range syntax.Elts {
			node.adopt(d.cueNode(item))
		}
	case *ast.BasicLit:
		node.kind = scalar
		node.literal = syntax.Value
		if unquoted, err := literal.Unquote(syntax.Value); err == nil {
			node.literal = unquoted
		}
	default:
		d.adoptOperands(node, syntax)
	}
	return node
}

// adoptOperands gives an expression the outermost structs, lists and literals within it.
func (d *Document) adoptOperands(node *Node, expression ast.Node) {
	ast.Walk(expression, func(part ast.Node) bool {
		switch part.(type) {
		case *ast.StructLit, *ast.ListLit, *ast.BasicLit:
			node.adopt(d.cueNode(part))
			return false
		case *ast.Interpolation:
			return false
		}
		return true
	}, nil)
}
