package validate

import (
	"reflect"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
)

// plainSchema is the part of a schema that says only which fields there are, and of what types.
// Most objects use nothing else, such as the thousands of Applications of a large fleet,
// so they can skip the server's far slower code. A nil plainSchema passes nothing, and an empty one everything.
type plainSchema struct {
	jsonType string
	fields   map[string]*plainSchema
	required []string
	// elements is the schema of a list's items or of a map's values.
	elements *plainSchema
}

// plainRoot is for a whole object, whose metadata is checked apart.
func plainRoot(root *structural.Structural) *plainSchema {
	plain := plainPart(root)
	if metadata := root.Properties["metadata"]; plain == nil || len(metadata.Properties) > 0 {
		return nil
	}
	for _, name := range []string{"apiVersion", "kind", "metadata"} {
		if field, declared := plain.fields[name]; field != nil || !declared {
			plain.fields[name] = &plainSchema{}
		}
	}
	return plain
}

func plainPart(node *structural.Structural) *plainSchema {
	if node == nil || node.Type == "" || len(node.XValidations) > 0 || node.XEmbeddedResource {
		return nil
	}
	if node.XListType != nil && *node.XListType != "atomic" {
		return nil
	}
	plain := &plainSchema{
		jsonType: schemaTypeWords(node.Type),
		fields:   map[string]*plainSchema{},
		elements: plainPart(node.Items),
	}
	if node.ValueValidation != nil {
		plain.required = node.ValueValidation.Required
		// Any other constraint needs the server's code.
		rest := *node.ValueValidation
		rest.Required = nil
		if node.Type == "integer" {
			rest.Format = ""
		}
		if !reflect.ValueOf(rest).IsZero() {
			return nil
		}
	}
	if node.AdditionalProperties != nil {
		plain.elements = plainPart(node.AdditionalProperties.Structural)
	}
	for name, child := range node.Properties {
		if child.Default.Object != nil {
			return nil
		}
		plain.fields[name] = plainPart(&child)
	}
	return plain
}

// passes reports whether a value is certainly valid. If not, it needs the full check.
func (s *plainSchema) passes(value any) bool {
	if s == nil {
		return false
	}
	if s.jsonType == "" {
		return true
	}
	if typeOf(value) != s.jsonType {
		return false
	}
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			if !s.elements.passes(item) {
				return false
			}
		}
	case map[string]any:
		return s.passesMap(value)
	}
	return true
}

func (s *plainSchema) passesMap(value map[string]any) bool {
	for _, name := range s.required {
		if value[name] == nil {
			return false
		}
	}
	for name, child := range value {
		field, declared := s.fields[name]
		if !declared {
			field = s.elements
		}
		if !field.passes(child) {
			return false
		}
	}
	return true
}
