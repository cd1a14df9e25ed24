// Package edit changes a user's CUE and YAML files in place. A Document finds
// a Node in a file's syntax, the Node's methods return edits, and Files applies
// and undoes them. No byte outside an edit changes.
package edit

import (
	"path"
	"slices"

	"github.com/garboard/garboard/compiler/model"
)

// Document is the syntax of one file.
type Document struct {
	*text
	name  string
	isCUE bool
	// roots has one node for CUE, and one for each document of a YAML stream.
	roots      []*Node
	references []reference
}

// Parse reads a file as CUE if its name ends in .cue, and otherwise as YAML, which includes JSON.
func Parse(name string, data []byte) (*Document, error) {
	d := &Document{text: decode(data), name: name, isCUE: path.Ext(name) == ".cue"}
	if d.isCUE {
		return d, d.parseCUE()
	}
	return d, d.parseYAML()
}

// At returns the field or list item that starts at a finding's position, or whose value does. It is nil if none does.
// Where a YAML list item and its first field start together, it is the field.
func (d *Document) At(at model.Position) *Node {
	// CUE counts columns in bytes, and YAML in characters.
	offset, ok := d.offset(at.Line, at.Column, d.isCUE)
	if !ok {
		return nil
	}
	var found *Node
	var visit func(nodes []*Node)
	visit = func(nodes []*Node) {
		for _, node := range nodes {
			if node.parent != nil && (node.start == offset || node.value.start == offset) {
				found = node
			}
			visit(node.children)
		}
	}
	visit(d.roots)
	return found
}

// Root returns the top level of a CUE file, or the first document of a YAML stream. It is nil for an empty stream.
func (d *Document) Root() *Node {
	if len(d.roots) == 0 {
		return nil
	}
	return d.roots[0]
}

// Lookup returns every place where the file writes the field at a path, since CUE lets it do so more than once.
func (d *Document) Lookup(labels ...string) []*Node {
	nodes := d.roots
	for _, label := range labels {
		var next []*Node
		for _, node := range nodes {
			next = append(next, node.fields(label)...)
		}
		nodes = next
	}
	return nodes
}

type span struct{ start, end int }

type kind int

const (
	// expression is any other CUE, or a YAML alias. Its children are the structs and lists within it.
	expression kind = iota
	scalar
	mapping
	list
)

// Node is a field, a list item or the top level.
type Node struct {
	document *Document
	parent   *Node
	children []*Node
	// start is at the label, or at the value if there is none.
	start int
	label span
	name  string
	value span
	kind  kind
	// literal is a scalar's content, without quotes.
	literal string
	// isEnclosed is set for a mapping in braces, and a list in brackets.
	isEnclosed bool
	isAnchored bool
}

// Name returns a field's label without quotes, or "" for a list item.
func (n *Node) Name() string { return n.name }

// Text returns the value as it is written.
func (n *Node) Text() string { return n.document.content[n.value.start:n.value.end] }

// Literal returns the content of a string, number or boolean. It is false for any other value, such as a reference.
func (n *Node) Literal() (string, bool) { return n.literal, n.kind == scalar }

// IsAnchored reports whether the value has a YAML anchor, so that other places may share it.
func (n *Node) IsAnchored() bool { return n.isAnchored }

// IsList reports whether the value is written as a list.
func (n *Node) IsList() bool { return n.kind == list }

// IsMapping reports whether the value is written as a struct or mapping.
func (n *Node) IsMapping() bool { return n.kind == mapping }

// Parent returns the node that holds this one, or nil at the top level.
func (n *Node) Parent() *Node { return n.parent }

// Children returns the fields of a mapping, or the items of a list. A CUE comprehension is one child.
func (n *Node) Children() []*Node { return slices.Clone(n.children) }

// Field returns the first field with a label, or nil.
func (n *Node) Field(label string) *Node {
	if fields := n.fields(label); len(fields) > 0 {
		return fields[0]
	}
	return nil
}

// fields also looks into embedded structs, and the operands of an expression such as `#Base & {…}`.
func (n *Node) fields(label string) []*Node {
	var found []*Node
	for _, child := range n.children {
		switch {
		case child.isField() && child.name == label:
			found = append(found, child)
		case !child.isField() && n.kind != list:
			found = append(found, child.fields(label)...)
		}
	}
	return found
}

func (n *Node) isField() bool { return n.label.end > n.label.start }

func (n *Node) last() *Node { return n.children[len(n.children)-1] }

func (n *Node) adopt(child *Node) {
	child.parent = n
	n.children = append(n.children, child)
}
