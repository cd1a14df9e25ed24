package fleet

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"cuelang.org/go/cue"
)

type jsonSchema struct {
	Dialect     string                 `json:"$schema,omitempty"`
	Description string                 `json:"description,omitempty"`
	Type        []string               `json:"type,omitempty"`
	Enum        []string               `json:"enum,omitempty"`
	Pattern     string                 `json:"pattern,omitempty"`
	Properties  map[string]*jsonSchema `json:"properties,omitempty"`
	Required    []string               `json:"required,omitempty"`
	// Additional is false, or the schema of any other property.
	Additional any         `json:"additionalProperties,omitempty"`
	Items      *jsonSchema `json:"items,omitempty"`
}

// ClusterJSONSchema returns a JSON Schema for a cluster's YAML file.
func ClusterJSONSchema() string {
	root := shapes().cluster.jsonSchema()
	root.Dialect = "http://json-schema.org/draft-07/schema#"
	root.Description = "A cluster of a garboard fleet"
	// CUE can supply what the file leaves out, and a key with nothing under it counts as absent.
	root.Required = nil
	override := root.Properties["addons"].Additional.(*jsonSchema)
	override.Type = append(override.Type, "null")
	for _, owner := range []*jsonSchema{root, override} {
		for _, property := range owner.Properties {
			property.Type = append(property.Type, "null")
		}
	}
	text, _ := json.MarshalIndent(root, "", "  ")
	return string(text) + "\n"
}

func (s *shape) jsonSchema() *jsonSchema {
	result := &jsonSchema{Description: cmp.Or(s.doc, s.want), Required: s.required}
	if s.kinds == cue.TopKind {
		return result
	}
	for _, each := range []struct {
		kind cue.Kind
		name string
	}{
		{cue.StringKind, "string"},
		{cue.BoolKind, "boolean"},
		{cue.IntKind, "integer"},
		{cue.ListKind, "array"},
		{cue.StructKind, "object"},
	} {
		if s.kinds&each.kind != 0 {
			result.Type = append(result.Type, each.name)
		}
	}
	if s.item != nil {
		result.Items = s.item.jsonSchema()
	}
	if s.rest != nil {
		result.Additional = s.rest.jsonSchema()
	} else if s.fields != nil {
		result.Additional = false
		result.Properties = map[string]*jsonSchema{}
		for name, field := range s.fields {
			result.Properties[name] = field.jsonSchema()
		}
	}
	if s.kinds == cue.StringKind {
		switch operator, operands := s.value.Eval().Expr(); operator {
		case cue.RegexMatchOp:
			result.Pattern, _ = operands[0].String()
		case cue.OrOp:
			for _, operand := range operands {
				result.Enum = append(result.Enum, strings.Trim(fmt.Sprint(operand), `"`))
			}
		default:
		}
	}
	return result
}
