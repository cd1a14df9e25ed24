package fleet

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// Plain data, in this package, is what JSON decodes to, with numbers as
// json.Number so that a var keeps its digits on the way back into CUE.

// incomplete stands for a value that is not concrete, is in error, or lies below the depth that was asked for.
type incomplete struct{}

func (incomplete) MarshalJSON() ([]byte, error) { return []byte("null"), nil }

// anyDepth is deeper than anything may nest.
const anyDepth = manifest.MaxDepth + 2

// export returns as much of a value as is concrete, down to a depth.
func export(value cue.Value, depth int) any {
	value, _ = value.Default()
	switch kind := value.Kind(); kind {
	case cue.NullKind:
		return nil
	case cue.BoolKind:
		truth, _ := value.Bool()
		return truth
	case cue.StringKind:
		text, _ := value.String()
		return text
	case cue.BytesKind:
		data, _ := value.Bytes()
		return base64.StdEncoding.EncodeToString(data)
	case cue.IntKind, cue.FloatKind:
		digits, _ := value.MarshalJSON()
		return json.Number(digits)
	case cue.ListKind:
		return exportList(value, depth)
	default:
		return exportStruct(value, depth, kind == cue.StructKind)
	}
}

func exportList(value cue.Value, depth int) any {
	items, err := value.List()
	if err != nil || depth == 0 {
		return incomplete{}
	}
	list := []any{}
	for items.Next() {
		list = append(list, export(items.Value(), depth-1))
	}
	return list
}

// exportStruct also takes a struct or list that holds an error, and so has no kind.
// It returns what it can of those.
func exportStruct(value cue.Value, depth int, isStruct bool) any {
	fields, err := value.Fields()
	if err != nil || depth == 0 {
		return incomplete{}
	}
	plain := map[string]any{}
	list := []any{}
	for fields.Next() {
		child := export(fields.Value(), depth-1)
		if selector := fields.Selector(); selector.LabelType() == cue.StringLabel {
			plain[selector.Unquoted()] = child
		} else {
			list = append(list, child)
		}
	}
	switch {
	case isStruct:
	case len(list) > 0:
		return list
	case len(plain) == 0:
		return incomplete{}
	}
	return plain
}

// expression returns plain data as CUE.
func expression(plain any) ast.Expr {
	switch plain := plain.(type) {
	case map[string]any:
		fields := &ast.StructLit{}
		for _, key := range slices.Sorted(maps.Keys(plain)) {
			// A quoted label declares no name that a reference could find.
			fields.Elts = append(fields.Elts, &ast.Field{Label: ast.NewString(key), Value: expression(plain[key])})
		}
		return fields
	case []any:
		items := make([]ast.Expr, len(plain))
		for i, item := range plain {
			items[i] = expression(item)
		}
		return ast.NewList(items...)
	case string:
		return ast.NewString(plain)
	case bool:
		return ast.NewBool(plain)
	case int64:
		return number(strconv.FormatInt(plain, 10))
	case float64:
		return number(strconv.FormatFloat(plain, 'g', -1, 64))
	case json.Number:
		return number(string(plain))
	}
	return ast.NewNull()
}

func number(digits string) ast.Expr {
	if rest, negative := strings.CutPrefix(digits, "-"); negative {
		return &ast.UnaryExpr{Op: token.SUB, X: number(rest)}
	}
	if strings.ContainsAny(digits, ".eE") {
		return ast.NewLit(token.FLOAT, digits)
	}
	return ast.NewLit(token.INT, digits)
}

// child returns a field or list item of a value.
func child(value cue.Value, step string) cue.Value {
	if index, err := strconv.Atoi(step); err == nil && index >= 0 {
		if item := value.LookupPath(cue.MakePath(cue.Index(index))); item.Exists() {
			return item
		}
	}
	return value.LookupPath(cue.MakePath(cue.Str(step)))
}

func lookup(value cue.Value, path ...string) cue.Value {
	for _, step := range path {
		value = child(value, step)
	}
	return value
}

// extend returns a path with more steps, without changing the first.
func extend(path model.Path, steps ...string) model.Path {
	return append(slices.Clip(path), steps...)
}
