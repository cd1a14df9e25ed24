package fleet

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/cue/literal"
	"cuelang.org/go/cue/token"

	"github.com/garboard/garboard/internal/manifest"
)

// The two ways to read a file's clusters without the rest of the fleet. Each returns them by name, or else nil.

// selfContainedClustersIn evaluates a file that holds nothing but clusters, and refers to nothing outside it.
// Any fault is left for the evaluation of the whole fleet to report.
func selfContainedClustersIn(file *ast.File) map[string]any {
	names, holdsNothingElse := clustersSetBy(file)
	if !holdsNothingElse || len(names) == 0 || refersOutside(file) {
		return nil
	}
	// A reference by way of a cluster's name could find a field that only fillDefaults adds.
	reach := reachFinder{names: map[string]bool{}}
	for _, name := range names {
		reach.names[name] = true
	}
	reach.walk(file)
	if reach.isFound {
		return nil
	}
	value := cuecontext.New().BuildFile(file)
	if value.Validate(cue.All(), cue.Concrete(true)) != nil {
		return nil
	}
	clusters := map[string]any{}
	for _, name := range names {
		clusters[name] = export(lookup(value, "clusters", name), anyDepth)
	}
	return ifAllStructs(clusters)
}

// refersOutside counts builtins too, as another file may give their names a new meaning.
func refersOutside(file *ast.File) bool {
	clause, isPackage := file.Decls[0].(*ast.Package)
	hasImports := len(file.Preamble()) > 1
	// The parser lists the package's name as unresolved.
	isReference := func(name *ast.Ident) bool { return name != clause.Name }
	return !isPackage || hasImports || slices.ContainsFunc(file.Unresolved, isReference)
}

// literalClustersIn reads a file that holds nothing but clusters, and only literals. That is the faster way.
func literalClustersIn(file *ast.File) map[string]any {
	top := map[string]any{}
	if len(file.Decls) == 0 || !addLiteralFields(top, file.Decls[1:]) || len(top) != 1 {
		return nil
	}
	clusters := manifest.Map(top, "clusters")
	if _, isPackage := file.Decls[0].(*ast.Package); !isPackage || len(clusters) == 0 {
		return nil
	}
	return ifAllStructs(clusters)
}

func ifAllStructs(clusters map[string]any) map[string]any {
	for _, fields := range clusters {
		if manifest.Map(fields) == nil {
			return nil
		}
	}
	return clusters
}

// addLiteralFields adds what export would make of some declarations. It fails on any that would need evaluating.
func addLiteralFields(fields map[string]any, declarations []ast.Decl) bool {
	for _, declaration := range declarations {
		field, isField := declaration.(*ast.Field)
		if !isField || !isRegular(field) {
			return false
		}
		name := labelOf(field)
		earlier, isRepeated := fields[name]
		if !isRepeated {
			value, ok := literalValue(field.Value)
			if !ok {
				return false
			}
			fields[name] = value
			continue
		}
		more, isStruct := field.Value.(*ast.StructLit)
		if !isStruct || manifest.Map(earlier) == nil || !addLiteralFields(manifest.Map(earlier), more.Elts) {
			return false
		}
	}
	return true
}

// isRegular also refuses a label that CUE might normalise.
func isRegular(field *ast.Field) bool {
	name := labelOf(field)
	_, isAlias := field.Label.(*ast.Alias)
	_, isName := field.Label.(*ast.Ident)
	isHelper := isName && (strings.HasPrefix(name, "_") || strings.HasPrefix(name, "#"))
	isASCII := !strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII })
	return name != "" && isASCII && !isHelper && !isAlias && field.Alias == nil && field.Constraint == token.ILLEGAL
}

// usualNumber matches the numbers that CUE prints as they are written.
var usualNumber = regexp.MustCompile(`^(0|[1-9][0-9]{0,17}(\.[0-9]{1,9})?|0\.[1-9][0-9]{0,8})$`)

func literalValue(value ast.Expr) (_ any, ok bool) {
	switch value := value.(type) {
	case *ast.StructLit:
		fields := map[string]any{}
		return fields, addLiteralFields(fields, value.Elts)
	case *ast.ListLit:
		items := make([]any, len(value.Elts))
		for i, item := range value.Elts {
			if items[i], ok = literalValue(item); !ok {
				return nil, false
			}
		}
		return items, true
	case *ast.BasicLit:
		switch value.Kind {
		case token.NULL:
			return nil, true
		case token.TRUE, token.FALSE:
			return value.Kind == token.TRUE, true
		case token.INT, token.FLOAT:
			return json.Number(value.Value), usualNumber.MatchString(value.Value)
		case token.STRING:
			text, err := literal.Unquote(value.Value)
			return text, err == nil && strings.HasPrefix(strings.TrimLeft(value.Value, "#"), `"`)
		}
	}
	return nil, false
}
