package valueschema

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"net/url"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/suggest"
)

func (s *Schema) explain(failure *jsonschema.ValidationError) []Violation {
	at := model.Path(failure.InstanceLocation)
	below := func(keys []string, problem string, known []string) (violations []Violation) {
		for _, key := range keys {
			correction := suggest.Correct(key, known)
			violation := Violation{Path: append(slices.Clip(at), key), Problem: problem, Hint: correction.Hint()}
			if correction.Meant != "" {
				violation.Rewrites = []diag.Rewrite{{Action: diag.Rename, From: key, To: correction.Meant}}
			}
			violations = append(violations, violation)
		}
		return violations
	}
	switch cause := failure.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		var violations []Violation
		for _, each := range failure.Causes {
			violations = append(violations, s.explain(each)...)
		}
		return violations
	case *kind.AnyOf, *kind.OneOf:
		return s.alternatives(failure)
	case *kind.Required:
		return below(cause.Missing, "is required", nil)
	case *kind.Dependency:
		return below(cause.Missing, "is required when "+cause.Prop+" is set", nil)
	case *kind.DependentRequired:
		return below(cause.Missing, "is required when "+cause.Prop+" is set", nil)
	case *kind.AdditionalProperties:
		return below(cause.Properties, "is not a known key", s.keysAt(failure.SchemaURL))
	case *kind.PropertyNames:
		return below([]string{cause.Property}, "is not an allowed key", nil)
	case *kind.Type:
		violation := Violation{Path: at, Problem: wrongType(cause.Want, cause.Got)}
		if slices.Contains(cause.Want, "string") && (cause.Got == "number" || cause.Got == "boolean") {
			violation.Hint = "put the value in quotes"
			violation.Rewrites = diag.Quote.Rewrites()
		}
		isBare := func(want string) bool { return want == "integer" || want == "number" || want == "boolean" }
		if cause.Got == "string" && slices.ContainsFunc(cause.Want, isBare) {
			violation.Rewrites = diag.Unquote.Rewrites()
		}
		return []Violation{violation}
	}
	return []Violation{{Path: at, Problem: problem(failure.ErrorKind)}}
}

// alternatives explains an anyOf or oneOf by the one alternative that is of the value's type, if there is one.
func (s *Schema) alternatives(failure *jsonschema.ValidationError) []Violation {
	var fitting []*jsonschema.ValidationError
	var wanted []string
	var got string
	for _, each := range failure.Causes {
		if cause, ok := each.ErrorKind.(*kind.Type); ok && len(each.InstanceLocation) == len(failure.InstanceLocation) {
			wanted = append(wanted, cause.Want...)
			got = cause.Got
		} else {
			fitting = append(fitting, each)
		}
	}
	switch {
	case len(fitting) == 1:
		return s.explain(fitting[0])
	case len(fitting) == 0 && wanted != nil:
		return []Violation{{Path: failure.InstanceLocation, Problem: wrongType(wanted, got)}}
	case len(fitting) == 0:
		return []Violation{{Path: failure.InstanceLocation, Problem: "fits several forms, of which only one may apply"}}
	}
	return []Violation{{Path: failure.InstanceLocation, Problem: "fits none of the allowed forms"}}
}

func wrongType(wanted []string, got string) string {
	words := strings.NewReplacer("object", "a map", "array", "a list", "string", "a string",
		"integer", "a whole number", "number", "a number", "boolean", "a boolean")
	return words.Replace(fmt.Sprintf("must be %s, not %s", strings.Join(wanted, " or "), got))
}

func problem(cause jsonschema.ErrorKind) string {
	number := func(n *big.Rat) float64 {
		value, _ := n.Float64()
		return value
	}
	switch cause := cause.(type) {
	case *kind.Enum:
		allowed, _ := json.Marshal(cause.Want)
		return "must be one of " + string(allowed)
	case *kind.Const:
		allowed, _ := json.Marshal(cause.Want)
		return "must be " + string(allowed)
	case *kind.Pattern:
		return "must match " + cause.Want
	case *kind.Format:
		return "must have the format " + cause.Want
	case *kind.Minimum:
		return fmt.Sprint("must be at least ", number(cause.Want))
	case *kind.Maximum:
		return fmt.Sprint("must be at most ", number(cause.Want))
	case *kind.ExclusiveMinimum:
		return fmt.Sprint("must be more than ", number(cause.Want))
	case *kind.ExclusiveMaximum:
		return fmt.Sprint("must be less than ", number(cause.Want))
	case *kind.MultipleOf:
		return fmt.Sprint("must be a multiple of ", number(cause.Want))
	case *kind.MinLength:
		return fmt.Sprint("must have a length of at least ", cause.Want)
	case *kind.MaxLength:
		return fmt.Sprint("must have a length of at most ", cause.Want)
	case *kind.MinItems:
		return fmt.Sprint("must have a length of at least ", cause.Want)
	case *kind.MaxItems:
		return fmt.Sprint("must have a length of at most ", cause.Want)
	case *kind.UniqueItems:
		return "must not repeat an item"
	case *kind.FalseSchema, *kind.Not:
		return "is not allowed"
	}
	return fmt.Sprintf("breaks the rule %q", strings.Join(cause.KeywordPath(), "."))
}

// keysAt returns the properties of the part of the schema that a URL points to.
func (s *Schema) keysAt(location string) []string {
	parsed, err := url.Parse(location)
	if err != nil {
		return nil
	}
	steps := strings.Split(parsed.Fragment, "/")[1:]
	for i, step := range steps {
		steps[i] = strings.NewReplacer("~1", "/", "~0", "~").Replace(step)
	}
	return slices.Collect(maps.Keys(manifest.Map(s.document, append(steps, "properties")...)))
}
