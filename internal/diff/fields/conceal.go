package fields

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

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
			namesSecret(key) && isScalar(value),
			key == "value" && namesSecret(name) && isScalar(value):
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
			if i > 0 && isSecretFlag(value[i-1]) && isScalar(item) && !isFlag(item) {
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

func isFlag(value any) bool {
	text, _ := value.(string)
	return strings.HasPrefix(text, "-")
}

// isSecretFlag matches an argument such as --password, whose value is the next one.
func isSecretFlag(value any) bool {
	text, _ := value.(string)
	return isFlag(text) && !strings.Contains(text, "=") && namesSecret(text)
}

func isChecksum(key string) bool {
	return strings.HasPrefix(key, "checksum/") && strings.Contains(strings.ToLower(key), "secret")
}

const secretWord = `(?:passw(?:or)?d|passphrase|token|(?:client|webhook|shared|api|app|jwt|session|cookie)[-_.]?secret|_secret|(?:api|private|secret[-_]?access|license)[-_]?key|secret[-_]key)`

var secretName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + secretWord + `$`) })

func namesSecret(name string) bool {
	return mentionsSecret(name) && (secretName().MatchString(name) || secret.Key(name))
}

// mentionsSecret spares most text the regular expressions.
func mentionsSecret(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, "pass") || strings.Contains(text, "token") || strings.Contains(text, "secret") || strings.Contains(text, "key")
}

var (
	// looseSecret takes in what is too doubtful for a rule to report, but not to hide.
	looseSecret = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)(PRIVATE KEY[A-Z ]*-----).*?(?:-----END [A-Z ]*-----|$)|(Bearer |hooks\.slack\.com/services/)[\w./+=-]{12,}`)
	})
	assignment = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(` + secretWord + `["']?[ \t]*[:=][ \t]*)(?:[|>][-+]?(?:\r?\n[ \t]+.*)+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|\S.*)`)
	})
	embeddedSecret = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bkind["']?: *["']?Secret\b`) })
)

// Mask hides the secrets inside a text, such as a configuration file or an argument.
func Mask(text string) string {
	if strings.Contains(text, "Secret") && embeddedSecret().MatchString(text) {
		return Hidden
	}
	if strings.Contains(text, "PRIVATE KEY") || strings.Contains(text, "Bearer ") || strings.Contains(text, "hooks.slack.com") {
		text = looseSecret().ReplaceAllString(text, "${1}${2}"+Hidden)
	}
	if mentionsSecret(text) {
		text = assignment().ReplaceAllString(text, "${1}"+Hidden)
	}
	return secret.Mask(text)
}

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
