package fields

import (
	"fmt"

	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/secret"
)

// Hidden is printed in place of a secret.
const Hidden = "(hidden)"

// concealed stands for a secret. Comparisons see its actual value, so that a change is found; output has only shown.
type concealed struct{ actual, shown string }

// conceal returns a body with its secrets concealed. There may be some: a fleet
// can ignore the rule against plain secrets, and a branch can be older than that rule.
func conceal(body map[string]any) map[string]any {
	return manifest.Map(secret.Hide(body, Hidden, func(actual any, shown string) any {
		return concealed{actual: fmt.Sprintf("%T %#[1]v", actual), shown: shown}
	}))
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
