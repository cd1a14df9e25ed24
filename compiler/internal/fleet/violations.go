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
	"github.com/garboard/garboard/internal/parallel"
	"github.com/garboard/garboard/internal/secret"
)

// Violation is one way in which an object fails a policy.
type Violation struct {
	Path    model.Path
	Message string
}

// Check returns the ways in which an object fails the policy.
func (p *Policy) Check(object *model.Object) []Violation {
	return p.violations.Get(object.Digest, func() []Violation {
		return parallel.Await(p.loader.ctx, func() []Violation {
			defer p.loader.reportPanic()
			defer p.loader.beginField(model.Path{"policies", p.Name}, "")()
			return p.evaluate(object)
		})
	})
}

func (p *Policy) evaluate(object *model.Object) []Violation {
	// Unifying would add a missing field to the object, unless that is closed.
	unified := p.require.FillPath(cue.Path{}, closed(expression(object.Body())))
	var violations []Violation
	for _, e := range fieldErrors(unified.Validate(cue.All(), cue.Concrete(true))) {
		e.path = e.path[min(len(p.require.Path().Selectors()), len(e.path)):]
		if violation, ok := violationOf(e, object); ok && !slices.ContainsFunc(violations, violation.within) {
			violations = append(violations, violation)
		}
	}
	if len(violations) == 0 {
		return nil
	}
	// CUE says nothing of a missing field in a struct that has another fault.
	for _, field := range absentFields(export(unified, anyDepth), object.Body(), nil) {
		violation := Violation{Path: field, Message: field.String() + " is not set"}
		if !slices.ContainsFunc(violations, violation.within) {
			violations = append(violations, violation)
		}
	}
	return violations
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
		index := strconv.Itoa(i)
		absent = append(absent, absentFields(item, manifest.Get(actual, index), extend(at, index))...)
	}
	return absent
}

func (v Violation) within(other Violation) bool {
	return len(other.Path) <= len(v.Path) && slices.Equal(other.Path, v.Path[:len(other.Path)])
}

func violationOf(e *fieldError, object *model.Object) (Violation, bool) {
	actual := manifest.Get(object.Body(), e.path...)
	field := e.path.String()
	if field == "" {
		field = "the object"
	}
	violation := Violation{Path: e.path}
	switch {
	case e.alternatives:
		violation.Message = field + " is none of the alternatives that are allowed for it"
	case actual == nil:
		violation.Message = field + " is not set"
	case e.mentions("field not allowed"):
		// A policy built from a #Definition is closed, but does not mean to forbid every other field.
		return violation, false
	case mayBeSecret(object, e.path) || e.mentions("explicit error") && len(e.args) == 0:
		violation.Message = field + " is not allowed as it is"
	case e.mentions("conflicting values", "invalid value") && len(e.args) > 1:
		value := e.arg(0)
		want := e.arg(1)
		if e.mentions("conflicting") && strings.Trim(fmt.Sprint(e.args[1]), `"`) == fmt.Sprint(actual) {
			value, want = want, value
		}
		violation.Message = fmt.Sprintf("%s is %s, but must be %s", field, value, want)
	default:
		violation.Message = field + ": " + e.text()
	}
	return violation, true
}

// mayBeSecret reports whether a field is a Secret's, or may hold a credential.
func mayBeSecret(object *model.Object, field model.Path) bool {
	return object.Kind == "Secret" || len(field) == 0 || secret.IsHidden(object.Body(), field)
}

// closed wraps every struct of an expression in CUE's close().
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
