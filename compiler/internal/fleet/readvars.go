package fleet

import (
	"slices"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/literal"
	"cuelang.org/go/cue/token"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// CUE evaluates every var that is filled into an addon, so those that nothing reads or constrains are left out.

// varReads is what the fleet's CUE may read of a cluster's vars.
type varReads struct {
	names map[string]bool
	// all is set when the vars are used as a whole, or in a way that the syntax does not show.
	all bool
}

// wholeStructNames are those of the validators that see every field of a struct, and of the way to an addon itself.
var wholeStructNames = []string{"matchN", "matchIf", "self"}

func (r *varReads) walk(root ast.Node) {
	ast.Walk(root, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Field:
			r.all = r.all || node.Alias != nil
			for _, expression := range labelExpressions(node) {
				r.walk(expression)
			}
			r.walk(node.Value)
			return false
		case *ast.LetClause:
			// The uses of its name count instead.
			if _, isInput := pathInCluster(node.Expr, 0); !isInput {
				r.walk(node.Expr)
			}
			return false
		case *ast.ForClause:
			r.walk(node.Source)
			return false
		case *ast.Alias:
			r.all = true
		case *ast.ImportSpec:
			r.all = r.all || node.Path.Value == `"struct"`
		case *ast.Ident:
			r.all = r.all || node.Node == nil && slices.Contains(wholeStructNames, node.Name)
			r.note(node)
		case *ast.IndexExpr:
			return !r.note(node)
		case *ast.SelectorExpr:
			if !r.note(node) {
				r.walk(node.X)
			}
			return false
		}
		return true
	}, nil)
}

// labelExpressions returns what is evaluated in a field's label. In [Name=string] the alias stands only for a label.
func labelExpressions(field *ast.Field) (expressions []ast.Node) {
	switch label := field.Label.(type) {
	case *ast.Ident:
	case *ast.ListLit:
		for _, pattern := range label.Elts {
			if alias, isAlias := pattern.(*ast.Alias); isAlias {
				pattern = alias.Expr
			}
			expressions = append(expressions, pattern)
		}
	default:
		expressions = append(expressions, label)
	}
	return expressions
}

// note records what a reference reads, and reports whether it leads into `cluster`.
func (r *varReads) note(reference ast.Expr) bool {
	path, isInput := pathInCluster(reference, 0)
	switch {
	case !isInput:
	case len(path) == 0 || len(path) == 1 && path[0] == "vars":
		r.all = true
	case path[0] == "vars":
		r.names[path[1]] = true
	}
	return isInput
}

// pathInCluster returns the steps below `cluster` of a reference that may lead there, if they are all spelt out.
func pathInCluster(reference ast.Expr, hops int) (_ model.Path, isInput bool) {
	const maxHops = 20 // one `let` may refer to another
	switch reference := reference.(type) {
	case *ast.Ident:
		if let := letOf(reference); let != nil {
			if hops == maxHops {
				return nil, true
			}
			return pathInCluster(let.Expr, hops+1)
		}
		if _, isLoopVariable := reference.Scope.(*ast.ForClause); isLoopVariable {
			return nil, false
		}
		if reference.Name == "vars" {
			return model.Path{"vars"}, true
		}
		return nil, reference.Name == "cluster"
	case *ast.SelectorExpr:
		path, isInput := pathInCluster(reference.X, hops)
		name, _, err := ast.LabelName(reference.Sel)
		return extend(path, name), isInput && err == nil
	case *ast.IndexExpr:
		if index, ok := reference.Index.(*ast.BasicLit); ok && index.Kind == token.STRING {
			path, isInput := pathInCluster(reference.X, hops)
			name, err := literal.Unquote(index.Value)
			return extend(path, name), isInput && err == nil
		}
	}
	return nil, false
}

// letOf returns the `let` that a name refers to, or nil. One among a comprehension's clauses is a scope of its own.
func letOf(name *ast.Ident) *ast.LetClause {
	if let, isClause := name.Scope.(*ast.LetClause); isClause {
		return let
	}
	let, _ := name.Node.(*ast.LetClause)
	return let
}

// neededVars are the vars that can make a difference to one addon.
type neededVars struct {
	names map[string]bool
	// isClosed is set when the addon takes no vars but those that it declares.
	isClosed bool
}

// varsNeededBy returns nil if an addon may need any var.
func (l *loader) varsNeededBy(addon cue.Value) *neededVars {
	declared := declaredField(declaredField(addon, "cluster"), "vars")
	names, hasPattern := declaredNames(declared)
	if l.syntax.varReads.all || hasPattern {
		return nil
	}
	needed := &neededVars{names: map[string]bool{}, isClosed: declared.IsClosed()}
	for _, name := range names {
		needed.names[name] = true
	}
	for name := range l.syntax.varReads.names {
		needed.names[name] = true
	}
	return needed
}

func declaredNames(value cue.Value) (names []string, hasPattern bool) {
	for fields, err := value.Fields(cue.Optional(true), cue.Patterns(true)); err == nil && fields.Next(); {
		selector := fields.Selector()
		if selector.ConstraintType() == cue.PatternConstraint {
			return nil, true
		}
		if selector.LabelType() == cue.StringLabel {
			names = append(names, selector.Unquoted())
		}
	}
	return names, false
}

// of returns a cluster's input with only these vars, and whether that leaves any out.
func (n *neededVars) of(input map[string]any) (_ map[string]any, isLess bool) {
	if n == nil {
		return input, false
	}
	all := manifest.Map(input, "vars")
	kept := map[string]any{}
	for name := range n.names {
		if value, isSet := all[name]; isSet {
			kept[name] = value
		}
	}
	return manifest.With(input, kept, "vars"), len(kept) < len(all)
}

// suffice reports whether an addon, once filled in with these vars, has gained no constraint on the others.
func (n *neededVars) suffice(filled cue.Value) bool {
	cluster := child(filled, "cluster")
	vars := child(cluster, "vars")
	if !isOneStruct(cluster) || !isOneStruct(vars) || vars.IsClosed() != n.isClosed {
		return false
	}
	names, hasPattern := declaredNames(vars)
	return !hasPattern && !slices.ContainsFunc(names, func(name string) bool { return !n.names[name] })
}

// isOneStruct is false for a choice between structs, and for a struct with an error.
func isOneStruct(value cue.Value) bool {
	_, isChoice := value.Default()
	return !isChoice && value.Kind() == cue.StructKind
}
