package fields

import (
	"fmt"
	"strings"

	"github.com/garboard/garboard/internal/secret"
)

// Hidden is printed in place of a secret.
const Hidden = "(hidden)"

// concealed is a value that compares as what it is and prints as something else.
type concealed struct{ actual, shown string }

func hide(value any) concealed { return concealed{fmt.Sprintf("%T %#[1]v", value), Hidden} }

// conceal returns a copy of a body with its secrets concealed. A fleet may have
// ignored the rule against them, and a branch may predate it.
func conceal(body map[string]any) map[string]any {
	// A schema's text is full of "password: ..." and holds none.
	if body["kind"] == "CustomResourceDefinition" {
		return body
	}
	return concealMap(body, false)
}

// concealMap also hides whatever may be a copy or a hash of a Secret's data.
func concealMap(body map[string]any, inSecret bool) map[string]any {
	isSecret := body["kind"] == "Secret"
	name, _ := body["name"].(string)
	copied := make(map[string]any, len(body))
	for key, value := range body {
		switch {
		case isSecret && (key == "data" || key == "stringData"):
			copied[key] = hideValues(value)
		case inSecret && strings.HasSuffix(key, "last-applied-configuration"),
			isChecksum(key) && isScalar(value),
			secret.Suspect(key) && isScalar(value),
			key == "value" && secret.Suspect(name) && isScalar(value):
			copied[key] = hide(value)
		default:
			copied[key] = concealValue(value, inSecret || isSecret)
		}
	}
	return copied
}

func hideValues(value any) any {
	entries, isMap := value.(map[string]any)
	if !isMap {
		return hide(value)
	}
	hidden := make(map[string]any, len(entries))
	for key, entry := range entries {
		hidden[key] = hide(entry)
	}
	return hidden
}

func concealValue(value any, inSecret bool) any {
	switch value := value.(type) {
	case map[string]any:
		return concealMap(value, inSecret)
	case []any:
		copied := make([]any, len(value))
		for i, item := range value {
			copied[i] = concealValue(item, inSecret)
			if secret.FollowsFlag(value, i) && isScalar(item) {
				copied[i] = hide(item)
			}
		}
		return copied
	case string:
		if shown := Mask(value); shown != value {
			return concealed{value, shown}
		}
	}
	return value
}

func isScalar(value any) bool {
	switch value := value.(type) {
	case string:
		return value != "" && value != "true" && value != "false"
	case int64, float64:
		return true
	}
	return false
}

func isChecksum(key string) bool {
	return strings.HasPrefix(key, "checksum/") && strings.Contains(strings.ToLower(key), "secret")
}

// Mask hides the secrets inside a text, such as a configuration file or an argument.
func Mask(text string) string { return secret.Conceal(text, Hidden) }

// printable replaces each concealed value by what may be shown of it.
func printable(value any) any {
	switch value := value.(type) {
	case concealed:
		return value.shown
	case map[string]any:
		copied := make(map[string]any, len(value))
		for key, item := range value {
			copied[key] = printable(item)
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for i, item := range value {
			copied[i] = printable(item)
		}
		return copied
	}
	return value
}
