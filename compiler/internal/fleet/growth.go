package fleet

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"
)

// CUE cannot say where an evaluation is, so this file guesses from the syntax what has made one explode.
// An expression's growth is the number of times that it may double the work.

// fastestGrowing returns the expression with the most growth, within the node that has the most in all. It may be nil.
func fastestGrowing(nodes []ast.Node) (suspect ast.Node) {
	highestTotal := 0.0
	for _, root := range nodes {
		var total, highest float64
		var fastest ast.Node
		ast.Walk(root, func(node ast.Node) bool {
			growth := growthOf(node)
			total += growth
			if growth > highest {
				highest, fastest = growth, node
			}
			return true
		}, nil)
		if total > highestTotal {
			highestTotal, suspect = total, fastest
		}
	}
	return suspect
}

func growthOf(node ast.Node) float64 {
	switch node := node.(type) {
	case *ast.CallExpr:
		if function, ok := node.Fun.(*ast.SelectorExpr); ok {
			if name, _, _ := ast.LabelName(function.Sel); name == "Range" || name == "Repeat" {
				return growthOfCount(node.Args)
			}
		}
		return repeatedReferences(node.Args)
	case *ast.ForClause:
		return 1
	case *ast.BinaryExpr:
		if node.Op == token.OR && isStruct(node.X) && isStruct(node.Y) {
			return 1
		}
		return repeatedReferences([]ast.Expr{node.X, node.Y})
	case *ast.ListLit:
		return repeatedReferences(node.Elts)
	case *ast.Interpolation:
		return repeatedReferences(node.Elts)
	case *ast.StructLit:
		var values []ast.Expr
		for _, element := range node.Elts {
			if field, ok := element.(*ast.Field); ok {
				values = append(values, field.Value)
			}
		}
		return repeatedReferences(values)
	}
	return 0
}

// growthOfCount goes by the largest number among a call's arguments.
func growthOfCount(arguments []ast.Expr) float64 {
	const unknownCount = 1000
	largest := 1.0
	for _, argument := range arguments {
		count := float64(unknownCount)
		if literal, ok := resolved(argument).(*ast.BasicLit); ok {
			if parsed, err := strconv.ParseFloat(strings.ReplaceAll(literal.Value, "_", ""), 64); err == nil {
				count = parsed
			}
		}
		largest = max(largest, count)
	}
	return math.Log2(largest)
}

// repeatedReferences is the growth of a value that is made of several copies of another, as in [a, a].
func repeatedReferences(parts []ast.Expr) float64 {
	copies := map[ast.Node]float64{}
	most := 1.0
	for _, part := range parts {
		if name, ok := part.(*ast.Ident); ok && name.Node != nil {
			copies[name.Node]++
			most = max(most, copies[name.Node])
		}
	}
	return math.Log2(most)
}

// isStruct also holds for a disjunction with a struct in it.
func isStruct(expression ast.Expr) bool {
	if choice, ok := expression.(*ast.BinaryExpr); ok {
		return slices.ContainsFunc([]ast.Expr{choice.Y, choice.X}, isStruct)
	}
	_, ok := resolved(expression).(*ast.StructLit)
	return ok
}

// resolved returns what a name in the same file stands for, and any other expression as it is.
func resolved(expression ast.Expr) ast.Node {
	if name, ok := expression.(*ast.Ident); ok && name.Node != nil {
		return name.Node
	}
	return expression
}
