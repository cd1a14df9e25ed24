package fleet

import (
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"

	"github.com/garboard/garboard/compiler/model"
)

// usage records which costly features the fleet's CUE may use, so that the loader
// can skip the work for the others. One walk over the syntax finds them.
type usage struct {
	// readsDefaults is set when a reference may name a field that has a default.
	readsDefaults bool
	// hasDynamicSelector is set when a selector may change as its addon is filled in.
	hasDynamicSelector bool
	// hasBytes is set when something is in single quotes.
	hasBytes bool
	// paramReferences are of the form addons.<name>.params....
	paramReferences []reference
	// readsOverrides is set when a reference may name an addon's overrides.
	readsOverrides bool
	varReads       varReads
}

type reference struct {
	path model.Path
	at   model.Position
}

var fieldsWithDefaults = []string{"branch", "name", "argoNamespace", "out", "namespace", "release", "labels", "vars"}

func (u *usage) add(file *ast.File) {
	u.varReads.walk(file)
	comprehensions := 0
	var inner ast.Node
	ast.Walk(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Comprehension:
			comprehensions++
		case *ast.Field:
			if labelOf(node) == "selector" && (comprehensions > 0 || refersToAnything(node.Value)) {
				u.hasDynamicSelector = true
			}
		case *ast.BasicLit:
			u.hasBytes = u.hasBytes || strings.HasPrefix(strings.TrimLeft(node.Value, "#"), "'")
		case *ast.IndexExpr:
			u.readsOverrides = u.readsOverrides || slices.Contains(referencePath(node, 0), "overrides")
		case *ast.Ident:
			u.readsOverrides = u.readsOverrides || node.Node != nil && node.Name == "overrides"
			if node.Node != nil && slices.Contains(fieldsWithDefaults, node.Name) {
				u.readsDefaults = true
			}
		case *ast.SelectorExpr:
			path := referencePath(node, 0)
			u.readsOverrides = u.readsOverrides || path[len(path)-1] == "overrides"
			if path[0] != "cluster" && slices.Contains(fieldsWithDefaults, path[len(path)-1]) {
				u.readsDefaults = true
			}
			// The walk meets a.b.c before its part a.b.
			if node != inner && len(path) > 2 && path[0] == "addons" && path[2] == "params" {
				u.paramReferences = append(u.paramReferences, reference{path, position(node.Pos())})
			}
			inner = node.X
		}
		return true
	}, func(node ast.Node) {
		if _, ok := node.(*ast.Comprehension); ok {
			comprehensions--
		}
	})
}

func refersToAnything(value ast.Node) (found bool) {
	ast.Walk(value, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Field:
			found = found || refersToAnything(node.Value)
			return false
		case *ast.Ident, *ast.Comprehension:
			found = true
		}
		return !found
	}, nil)
	return found
}
