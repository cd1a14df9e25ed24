package fleet

import (
	"slices"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"
)

// Filling an addon in evaluates all of it again. With an override for each cluster that would take quadratic time,
// so a list that can read nothing of its addon is put under a switch, and evaluated only once:
//
//	#garboardOverrides: *true | bool
//	if #garboardOverrides {overrides: ...}
const overrideSwitch = "#garboardOverrides"

// shortList is the most overrides that are not worth a switch.
const shortList = 8

// addOverrideSwitches rewrites the lists at addons.NAME.overrides.
func (l *loader) addOverrideSwitches(file *ast.File) {
	for _, section := range file.Decls {
		if section, isField := section.(*ast.Field); !isField || labelOf(section) != "addons" {
			continue
		}
		for _, addons := range structsIn(section) {
			for _, addon := range addons.Elts {
				addon, isField := addon.(*ast.Field)
				// A list in several parts is evaluated whole, and a switch would change the order of the parts.
				if !isField || len(l.writtenAt("addons", labelOf(addon), "overrides")) > 1 {
					continue
				}
				for _, fields := range structsIn(addon) {
					l.addOverrideSwitch(fields)
				}
			}
		}
	}
}

// structsIn returns the struct literals that are unified in a field's value.
func structsIn(node ast.Node) []*ast.StructLit {
	switch node := node.(type) {
	case *ast.Field:
		return structsIn(node.Value)
	case *ast.StructLit:
		return []*ast.StructLit{node}
	case *ast.BinaryExpr:
		if node.Op == token.AND {
			return append(structsIn(node.X), structsIn(node.Y)...)
		}
	}
	return nil
}

func (l *loader) addOverrideSwitch(addon *ast.StructLit) {
	i := slices.IndexFunc(addon.Elts, func(element ast.Decl) bool {
		field, isField := element.(*ast.Field)
		return isField && labelOf(field) == "overrides" && isRegular(field)
	})
	if i < 0 {
		return
	}
	list := addon.Elts[i].(*ast.Field)
	if isShortList(list.Value) || readsItsSurroundings(list.Value) {
		return
	}
	l.switchPositions = append(l.switchPositions, position(addon.Pos()), position(list.Pos()))
	// The new nodes take the list's position, so that it can still be found by that.
	name := func() *ast.Ident { return &ast.Ident{Name: overrideSwitch, NamePos: list.Pos()} }
	choice := ast.NewBinExpr(token.OR, &ast.UnaryExpr{Op: token.MUL, X: ast.NewBool(true)}, ast.NewIdent("__bool"))
	condition := name()
	condition.Scope = addon
	condition.Node = choice
	addon.Elts = slices.Replace[[]ast.Decl, ast.Decl](addon.Elts, i, i+1,
		&ast.Field{Label: name(), Value: choice},
		&ast.Comprehension{
			Clauses: []ast.Clause{&ast.IfClause{If: list.Pos(), Condition: condition}},
			Value:   &ast.StructLit{Elts: []ast.Decl{list}},
		},
	)
}

// fieldErrors leaves out the positions that CUE gives an error in an override only because of a switch.
func (l *loader) fieldErrors(err error) []*fieldError {
	all := fieldErrors(err)
	for _, e := range all {
		if len(e.path) > 3 && e.path[0] == "addons" && e.path[2] == "overrides" {
			e.positions = slices.DeleteFunc(e.positions, func(pos token.Pos) bool {
				return slices.Contains(l.switchPositions, position(pos))
			})
		}
	}
	return all
}

func isShortList(value ast.Expr) bool {
	list, isList := value.(*ast.ListLit)
	return isList && len(list.Elts) <= shortList && !slices.ContainsFunc(list.Elts, func(item ast.Expr) bool {
		_, isComprehension := item.(*ast.Comprehension)
		return isComprehension
	})
}

// readsItsSurroundings reports whether a value uses a name that is declared neither in it nor at the top level.
func readsItsSurroundings(value ast.Expr) (found bool) {
	ast.Walk(value, func(node ast.Node) bool {
		if name, isName := node.(*ast.Ident); isName {
			_, isTopLevel := name.Scope.(*ast.File)
			isOuter := name.Scope != nil && !isTopLevel && !contains(value, name.Scope.Pos())
			found = found || isOuter || name.Name == "self"
		}
		return !found
	}, nil)
	return found
}

// withoutOverrides returns an addon with its switch off. It does not exist if the addon has no switch.
func withoutOverrides(addon cue.Value) cue.Value {
	path := cue.MakePath(cue.Def(overrideSwitch))
	if !addon.LookupPath(path).Exists() {
		return cue.Value{}
	}
	return addon.FillPath(path, false)
}
