package fleet

import (
	"slices"

	"cuelang.org/go/cue/ast"

	"github.com/garboard/garboard/compiler/model"
)

// survey is what one walk over all the fleet's CUE finds. It lets the loader
// skip work that is costly and seldom needed.
type survey struct {
	// readsDefaults is set when a reference may name a field that has a default.
	readsDefaults bool
	// openSelector is set when a selector may change as its addon is filled in.
	openSelector bool
	// paramReferences are of the form addons.<name>.params....
	paramReferences []reference
}

type reference struct {
	path model.Path
	at   model.Position
}

var fieldsWithDefaults = []string{"branch", "name", "argoNamespace", "out", "namespace", "release", "labels", "vars"}

func (s *survey) add(file *ast.File) {
	comprehensions := 0
	var inner ast.Node
	ast.Walk(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Comprehension:
			comprehensions++
		case *ast.Field:
			s.openSelector = s.openSelector || labelOf(node) == "selector" && (comprehensions > 0 || refersToAnything(node.Value))
		case *ast.Ident:
			s.readsDefaults = s.readsDefaults || node.Node != nil && slices.Contains(fieldsWithDefaults, node.Name)
		case *ast.SelectorExpr:
			path := spell(node, 0)
			s.readsDefaults = s.readsDefaults || path[0] != "cluster" && slices.Contains(fieldsWithDefaults, path[len(path)-1])
			// The walk meets a.b.c before its part a.b.
			if node != inner && len(path) > 2 && path[0] == "addons" && path[2] == "params" {
				s.paramReferences = append(s.paramReferences, reference{path, position(node.Pos())})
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
