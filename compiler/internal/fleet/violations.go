package fleet

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/secret"
)

// Violation is one way in which an object fails a policy.
type Violation struct {
	Path    model.Path
	Message string
}

// Check returns the ways in which an object fails the policy.
func (p *Policy) Check(object *model.Object) []Violation {
	return p.verdicts.Get(object.Digest, func() []Violation {
		// Unifying would add a missing field to the object, unless that is closed.
		unified := p.require.FillPath(cue.Path{}, closed(expression(object.Body())))
		var violations []Violation
		for _, c := range complaints(unified.Validate(cue.All(), cue.Concrete(true))) {
			c.path = c.path[min(len(p.require.Path().Selectors()), len(c.path)):]
			if violation, ok := violationOf(c, object); ok && !slices.ContainsFunc(violations, violation.within) {
				violations = append(violations, violation)
			}
		}
		if len(violations) == 0 {
			return nil
		}
		// CUE says nothing of a missing field in a struct that has another fault.
		for _, field := range absentFields(export(unified, anyDepth), object.Body(), nil) {
			if violation := (Violation{field, field.String() + " is not set"}); !slices.ContainsFunc(violations, violation.within) {
				violations = append(violations, violation)
			}
		}
		return violations
	})
}

func absentFields(required, actual any, at model.Path) (absent []model.Path) {
	for _, key := range manifest.Keys(required) {
		if value, present := manifest.Map(actual)[key]; present {
			absent = append(absent, absentFields(manifest.Get(required, key), value, extend(at, key))...)
		} else {
			absent = append(absent, extend(at, key))
		}
	}
	for i, item := range manifest.List(required) {
		absent = append(absent, absentFields(item, manifest.Get(actual, strconv.Itoa(i)), extend(at, strconv.Itoa(i)))...)
	}
	return absent
}

func (v Violation) within(other Violation) bool {
	return len(other.Path) <= len(v.Path) && slices.Equal(other.Path, v.Path[:len(other.Path)])
}

func violationOf(c *complaint, object *model.Object) (Violation, bool) {
	actual := manifest.Get(object.Body(), c.path...)
	field := c.path.String()
	if field == "" {
		field = "the object"
	}
	violation := Violation{Path: c.path}
	switch {
	case c.alternatives:
		violation.Message = field + " is none of the alternatives that are allowed for it"
	case actual == nil:
		violation.Message = field + " is not set"
	case c.has("field not allowed"):
		// A policy built from a #Definition is closed, but does not mean to forbid every other field.
		return violation, false
	case mayBeSecret(object, c.path) || c.has("explicit error") && len(c.args) == 0:
		violation.Message = field + " is not allowed as it is"
	case (c.has("conflicting values") || c.has("invalid value")) && len(c.args) > 1:
		value, want := c.arg(0), c.arg(1)
		if c.has("conflicting") && strings.Trim(fmt.Sprint(c.args[1]), `"`) == fmt.Sprint(actual) {
			value, want = want, value
		}
		violation.Message = fmt.Sprintf("%s is %s, but must be %s", field, value, want)
	default:
		violation.Message = field + ": " + c.text()
	}
	return violation, true
}

// mayBeSecret reports whether a field is a Secret's, or is named as a credential by its key or by the name beside it.
func mayBeSecret(object *model.Object, field model.Path) bool {
	if object.Kind == "Secret" || len(field) == 0 {
		return true
	}
	text, parent, last := manifest.String(object.Body(), field...), manifest.Get(object.Body(), field[:len(field)-1]...), field[len(field)-1]
	index, _ := strconv.Atoi(last)
	return secret.Conceal(text, secret.Hidden) != text || last != "name" && secret.Suspect(manifest.String(parent, "name")) ||
		index < len(manifest.List(parent)) && secret.FollowsFlag(manifest.List(parent), index)
}

func closed(node ast.Expr) ast.Expr {
	switch node := node.(type) {
	case *ast.StructLit:
		for _, element := range node.Elts {
			field := element.(*ast.Field)
			field.Value = closed(field.Value)
		}
		return ast.NewCall(ast.NewIdent("__close"), node)
	case *ast.ListLit:
		for i, item := range node.Elts {
			node.Elts[i] = closed(item)
		}
	}
	return node
}
