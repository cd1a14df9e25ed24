package fleet

import (
	"fmt"
	"slices"
	"strconv"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// This file answers `garboard explain`. Nothing in it runs unless that asks.

// unmatchedOverrides returns an addon's overrides that do not select the cluster, each with the reason.
func (l *loader) unmatchedOverrides(d *definition, where scope) []model.Note {
	var notes []model.Note
	overrides := export(child(where.filled(), "overrides"), anyDepth)
	for i, override := range manifest.List(overrides) {
		path := extend(d.path, "overrides", strconv.Itoa(i), "selector")
		var selector Selector
		if !l.decode(manifest.Get(override, "selector"), &selector, path) {
			continue
		}
		if label, mismatched := selector.firstMismatch(where.cluster.Labels); mismatched {
			const format = "overrides[%d] needs %s, and the cluster has %s"
			message := fmt.Sprintf(format, i, selector[label].describe(label), labelState(where.cluster.Labels, label))
			notes = append(notes, model.Note{Message: message, Position: l.locateIn(where, extend(path, label))})
		}
	}
	return notes
}

// inputsOf returns the vars, labels and params that the value at a path is made from, each where it is set.
func (l *loader) inputsOf(where scope, path model.Path) []model.Note {
	if path[0] != "addons" {
		return nil
	}
	tracer := inputTracer{loader: l, where: where, addon: where.filled(), seen: map[ast.Node]bool{}}
	tracer.field(path)
	return tracer.inputs
}

// inputTracer follows references through an addon's syntax.
type inputTracer struct {
	*loader
	where  scope
	addon  cue.Value
	seen   map[ast.Node]bool
	inputs []model.Note
}

// field follows the field at a path. If that is not written, it is a part of what a parent refers to.
func (t *inputTracer) field(path model.Path) {
	const addonDepth = 2
	for n := len(path); n > addonDepth; n-- {
		name := path[n-1]
		pos := t.definingPosition(lookup(t.addon, path[addonDepth:n]...), t.syntax.written[pathKey(path[:n])], name)
		if field := t.syntax.fieldAt(pos, name); field != nil {
			t.expression(field.Value, path[n:])
			return
		}
	}
}

// expression follows the references in an expression. below leads from its value to the part that is asked about.
func (t *inputTracer) expression(root ast.Node, below model.Path) {
	if t.seen[root] {
		return
	}
	t.seen[root] = true
	ast.Walk(root, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Field:
			// A label is no reference, and another field is not what is asked about.
			if len(below) == 0 {
				t.expression(node.Value, nil)
			} else if labelOf(node) == below[0] {
				t.expression(node.Value, below[1:])
			}
			return false
		case *ast.SelectorExpr, *ast.IndexExpr, *ast.Ident:
			t.reference(node, below)
			return false
		}
		return true
	}, nil)
}

func (t *inputTracer) reference(node ast.Node, below model.Path) {
	path := slices.Concat(referencePath(node, 0), below)
	switch {
	case len(path) > 1 && path[0] == "cluster":
		if manifest.Get(t.where.cluster.input, path[1:]...) != nil {
			t.add(path, t.where.cluster.locateInput(path[1:]))
		}
	case len(path) > 1 && path[0] == "params":
		t.param(path)
	default:
		t.helper(node, below)
	}
}

func (t *inputTracer) param(path model.Path) {
	for _, layer := range slices.Backward(t.where.params) {
		if manifest.Get(layer.Values, path[1:]...) != nil {
			t.add(path, layer.Origin.At(path[1:]...))
			return
		}
	}
	declared := extend(model.Path{"addons", t.where.addon}, path...)
	t.add(path, t.locateIn(t.where, declared))
	t.field(declared)
}

// helper follows a reference to a `let` or to another field of the same file.
func (t *inputTracer) helper(node ast.Node, below model.Path) {
	switch node := node.(type) {
	case *ast.SelectorExpr:
		name, _, _ := ast.LabelName(node.Sel)
		t.helper(node.X, extend(model.Path{name}, below...))
	case *ast.IndexExpr:
		t.expression(node.Index, nil)
		t.helper(node.X, nil)
	case *ast.Ident:
		if let, ok := node.Node.(*ast.LetClause); ok {
			t.expression(let.Expr, below)
		} else if value, ok := node.Node.(ast.Expr); ok {
			t.expression(value, below)
		}
	}
}

func (t *inputTracer) add(path model.Path, at model.Position) {
	if input := (model.Note{Message: path.String(), Position: at}); !slices.Contains(t.inputs, input) {
		t.inputs = append(t.inputs, input)
	}
}
