package fleet

import (
	"fmt"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"

	"github.com/garboard/garboard/compiler/internal/memo"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// Policy is a constraint that rendered objects must satisfy.
type Policy struct {
	Name     string         `json:"-"`
	Kinds    []string       `json:"kinds"`
	Selector Selector       `json:"selector"`
	Message  string         `json:"message"`
	Severity model.Severity `json:"severity"`
	Origin   model.Origin   `json:"-"`

	require  cue.Value
	verdicts memo.Map[model.Digest, []Violation]
}

// Violation is one way in which an object fails a policy.
type Violation struct {
	Path    model.Path
	Message string
}

func (l *loader) readPolicies(names []string) []*Policy {
	var policies []*Policy
	for _, name := range names {
		path := model.Path{"policies", name}
		value := lookup(l.root, path...)
		policy := &Policy{Name: name, Severity: model.Error, Origin: l.origin(scope{}, path...), require: child(value, "require")}
		plain, ok := export(value, anyDepth), value.Validate() == nil
		for _, field := range manifest.Keys(plain) {
			if ok && field != "require" {
				ok = l.reportErrors(child(value, field).Validate(cue.Concrete(true)), scope{})
			}
		}
		if l.check(plain, shapes().policy, path, scope{}) && ok && l.decode(plain, policy, path) {
			policies = append(policies, policy)
		}
	}
	return policies
}

// Covers reports whether the policy is about an object's kind.
func (p *Policy) Covers(object *model.Object) bool {
	return slices.ContainsFunc(p.Kinds, func(kind string) bool {
		group, name, qualified := strings.Cut(kind, "/")
		return kind == object.Kind || qualified && name == object.Kind && (group == object.Group() || group == "core" && object.Group() == "")
	})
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
		return violations
	})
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
	case object.Kind == "Secret" || c.has("explicit error") && len(c.args) == 0:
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
