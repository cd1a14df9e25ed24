package fields

import (
	"fmt"
	"strings"

	"github.com/garboard/garboard/internal/secret"
)

// Hidden is printed in place of a secret.
const Hidden = "(hidden)"

// concealed stands for a secret. Comparisons see its actual value, so that a change is found; output has only shown.
type concealed struct{ actual, shown string }

func hide(value any) concealed {
	return concealed{actual: fmt.Sprintf("%T %#[1]v", value), shown: Hidden}
}

// conceal returns a copy of a body with its secrets concealed. There may be some: a fleet
// can ignore the rule against plain secrets, and a branch can be older than that rule.
func conceal(body map[string]any) map[string]any {
	// A CRD's schema often has a field called "password", but never a secret.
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
		copiesData := inSecret && strings.HasSuffix(key, "last-applied-configuration")
		isSecretVariable := key == "value" && secret.Suspect(name)
		soundsSecret := isSecretChecksum(key) || secret.Suspect(key) || isSecretVariable
		switch {
		case isSecret && (key == "data" || key == "stringData"):
			copied[key] = hideValues(value)
		case copiesData, soundsSecret && couldBeSecret(value):
			copied[key] = hide(value)
		default:
			copied[key] = concealValue(value, inSecret || isSecret)
		}
	}
	return copied
}

func hideValues(value any) any {
	data, isMap := value.(map[string]any)
	if !isMap {
		return hide(value)
	}
	hidden := make(map[string]any, len(data))
	for key, entry := range data {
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
			if secret.FollowsFlag(value, i) && couldBeSecret(item) {
				copied[i] = hide(item)
			}
		}
		return copied
	case string:
		if shown := Mask(value); shown != value {
			return concealed{actual: value, shown: shown}
		}
	}
	return value
}

// couldBeSecret is true of a number, and of a text that is not empty or a switch.
func couldBeSecret(value any) bool {
	switch value := value.(type) {
	case string:
		return value != "" && value != "true" && value != "false"
	case int64, float64:
		return true
	}
	return false
}

func isSecretChecksum(key string) bool {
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
