package editor

import (
	"encoding/json"

	"github.com/garboard/garboard/compiler/model"
)

type jsonSchema struct {
	Dialect     string                 `json:"$schema,omitempty"`
	Description string                 `json:"description,omitempty"`
	Type        []string               `json:"type,omitempty"`
	Default     any                    `json:"default,omitempty"`
	Properties  map[string]*jsonSchema `json:"properties,omitempty"`
	Patterns    map[string]*jsonSchema `json:"patternProperties,omitempty"`
	Additional  *bool                  `json:"additionalProperties,omitempty"`
}

// MarshalJSON returns the values' JSON Schema.
func (v *Values) MarshalJSON() ([]byte, error) {
	top := jsonSchemaOf(v.top)
	top.Dialect = "http://json-schema.org/draft-07/schema#"
	top.Patterns = map[string]*jsonSchema{anchorKeys: {}}
	return json.Marshal(top)
}

func jsonSchemaOf(schema *model.ValueSchema) *jsonSchema {
	result := &jsonSchema{
		Description: schema.Description,
		Type:        typesOf(schema),
		Default:     schema.Default,
		Properties:  map[string]*jsonSchema{},
	}
	for name, field := range schema.Fields {
		result.Properties[name] = jsonSchemaOf(field)
	}
	if schema.Closed {
		result.Additional = new(false)
	}
	return result
}
