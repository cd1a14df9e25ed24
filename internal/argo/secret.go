package argo

import (
	"encoding/base64"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// SecretTypeLabel tells Argo CD what a Secret describes, such as "cluster" or "repository".
const SecretTypeLabel = "argocd.argoproj.io/secret-type"

// IsSecret reports whether an object is a core Secret.
func IsSecret(object *model.Object) bool { return object.Kind == "Secret" && object.Group() == "" }

// SecretEntry is one value of a Secret.
type SecretEntry struct {
	Value string
	// Path is under data or stringData.
	Path model.Path
}

// SecretData returns a Secret's entries, decoded, with stringData over data.
func SecretData(secret *model.Object) map[string]SecretEntry {
	entries := map[string]SecretEntry{}
	for key, value := range manifest.StringMap(secret.Body(), "data") {
		if decoded, err := base64.StdEncoding.DecodeString(value); err == nil {
			value = string(decoded)
		}
		entries[key] = SecretEntry{value, model.Path{"data", key}}
	}
	for key, value := range manifest.StringMap(secret.Body(), "stringData") {
		entries[key] = SecretEntry{value, model.Path{"stringData", key}}
	}
	return entries
}
