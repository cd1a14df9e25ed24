package validate

import (
	"reflect"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
)

// plainSchema is the part of a schema that says only which fields there are,
// and of what types. Most objects touch nothing else, the thousands of
// Applications of a large fleet among them, and can be passed without the
// server's far slower code. A nil plainSchema passes nothing.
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
	if node == nil || node.Type == "" || len(node.XValidations) > 0 || node.XEmbeddedResource || node.XListType != nil && *node.XListType != "atomic" {
		return nil
	}
	plain := &plainSchema{jsonType: schemaTypeWords(node.Type), fields: map[string]*plainSchema{}, elements: plainPart(node.Items)}
	if node.ValueValidation != nil {
		rest := *node.ValueValidation
		plain.required, rest.Required = rest.Required, nil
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

// passes reports whether a value is certainly valid. False says nothing.
func (s *plainSchema) passes(value any) bool {
	if s == nil || s.jsonType == "" {
		return s != nil
	}
	if describe(value) != s.jsonType {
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
