// Package valueschema checks Helm values against a chart's values.schema.json,
// as Helm does, but compiles it once, fetches nothing and quotes no value.
package valueschema

import (
	"bytes"
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// Schema is a compiled schema. It is safe for concurrent use.
type Schema struct {
	compiled *jsonschema.Schema
	// document tells the keys that a part of the schema allows, for a hint.
	document any
}

// Violation is a value that the schema refuses.
type Violation struct {
	Path model.Path
	// Problem completes a sentence that begins with the value's path.
	Problem, Hint string
	// Rewrites mend the value or its key, if that is certain.
	Rewrites []diag.Rewrite
}

const address = "file:///values.schema.json"

// Compile reads a schema. A reference to another document allows any value.
func Compile(text []byte) (*Schema, error) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, errors.New("it is not valid JSON")
	}
	dropOutsideReferences(document)
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(allowAll{})
	if err := compiler.AddResource(address, document); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(address)
	if err != nil {
		return nil, errors.New(strings.Join(strings.Fields(strings.ReplaceAll(err.Error(), address, "")), " "))
	}
	return &Schema{compiled, document}, nil
}

type allowAll struct{}

func (allowAll) Load(string) (any, error) { return map[string]any{}, nil }

func dropOutsideReferences(document any) {
	inside := []string{path.Base(address)}
	eachObject(document, func(object map[string]any) {
		if id := cmp.Or(manifest.String(object, "$id"), manifest.String(object, "id")); id != "" {
			inside = append(inside, path.Base(strings.TrimSuffix(id, "#")))
		}
	})
	eachObject(document, func(object map[string]any) {
		reference, _ := object["$ref"].(string)
		if target, _, _ := strings.Cut(reference, "#"); target != "" && !slices.Contains(inside, path.Base(target)) {
			delete(object, "$ref")
		}
	})
}

func eachObject(value any, visit func(map[string]any)) {
	switch value := value.(type) {
	case map[string]any:
		visit(value)
		for _, child := range value {
			eachObject(child, visit)
		}
	case []any:
		for _, child := range value {
			eachObject(child, visit)
		}
	}
}

// Check returns the violations in values, sorted.
func (s *Schema) Check(values map[string]any) []Violation {
	failure, ok := errors.AsType[*jsonschema.ValidationError](s.compiled.Validate(values))
	if !ok {
		return nil
	}
	violations := s.explain(failure)
	compare := func(a, b Violation) int {
		return cmp.Or(slices.Compare(a.Path, b.Path), cmp.Compare(a.Problem, b.Problem))
	}
	slices.SortFunc(violations, compare)
	return slices.CompactFunc(violations, func(a, b Violation) bool { return compare(a, b) == 0 })
}
