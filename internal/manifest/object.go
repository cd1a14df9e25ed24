package manifest

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/garboard/garboard/compiler/model"
)

// New makes an object of a body, which holds what JSON decodes to. A failure is an *Error.
func New(body map[string]any) (*model.Object, error) {
	object := &model.Object{
		APIVersion:   String(body, "apiVersion"),
		Kind:         String(body, "kind"),
		Namespace:    String(body, "metadata", "namespace"),
		Name:         String(body, "metadata", "name"),
		GenerateName: String(body, "metadata", "generateName"),
		Labels:       StringMap(body, "metadata", "labels"),
		Annotations:  StringMap(body, "metadata", "annotations"),
	}
	if err := checkIdentity(object, body); err != nil {
		return nil, err
	}
	var compact bytes.Buffer
	encoder := json.NewEncoder(&compact)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(body); err != nil {
		return nil, &Error{Message: fmt.Sprintf("%s cannot be written as JSON: %v", object, err)}
	}
	object.JSON = slices.Clip(bytes.TrimSuffix(compact.Bytes(), []byte("\n")))
	object.Digest = sha256.Sum256(object.JSON)
	object.YAML = Encode(body)
	return object, nil
}

func checkIdentity(object *model.Object, body map[string]any) error {
	switch {
	case object.Kind == "":
		return &Error{Message: "the document is not a Kubernetes object: it has no kind", NotObject: true}
	case object.APIVersion == "":
		return &Error{Message: fmt.Sprintf("the %s has no apiVersion", object.Kind), NotObject: true}
	}
	for _, field := range []string{"name", "generateName", "namespace"} {
		value := Get(body, "metadata", field)
		if _, isString := value.(string); value != nil && !isString {
			return &Error{Message: fmt.Sprintf("metadata.%s of the %s is not a string; quote it", field, object.Kind)}
		}
	}
	if object.Name == "" && object.GenerateName == "" {
		return &Error{Message: fmt.Sprintf("the %s has no metadata.name", object.Kind), NotObject: true}
	}
	return nil
}

// From makes an object of any value that marshals to JSON, such as a struct.
func From(value any) (*model.Object, error) {
	body, err := Plain(value)
	if err != nil {
		return nil, err
	}
	return New(body)
}

// Plain returns the fields that a value has as JSON.
func Plain(value any) (map[string]any, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return (&model.Object{JSON: data}).Body(), nil
}

// WithNamespace returns the object in another namespace, or in none.
func WithNamespace(object *model.Object, namespace string) (*model.Object, error) {
	metadata := maps.Clone(Map(object.Body(), "metadata"))
	metadata["namespace"] = namespace
	if namespace == "" {
		delete(metadata, "namespace")
	}
	return New(With(object.Body(), metadata, "metadata"))
}
