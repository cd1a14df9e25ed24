package helm

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// withoutSecrets hides what may be secret in a message that a chart composed:
// the values under keys that sound secret, and the credentials in URLs.
func (j *job) withoutSecrets(message string) string {
	secretKey := regexp.MustCompile(`(?i)passw|passphrase|secret|token|credential|private|auth|key$|dsn`)
	var secrets []string
	var collect func(value any, isSecret bool)
	collect = func(value any, isSecret bool) {
		switch value := value.(type) {
		case map[string]any:
			for key, child := range value {
				collect(child, isSecret || secretKey.MatchString(key))
			}
		case []any:
			for _, child := range value {
				collect(child, isSecret)
			}
		case string:
			// Hiding anything shorter would garble ordinary words.
			if isSecret && len(value) >= 4 {
				secrets = append(secrets, value)
			}
		}
	}
	given, _ := userValues(j.release)
	collect(given, false)

	// The longest go first, since one secret may contain another.
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	for _, secret := range secrets {
		message = strings.ReplaceAll(message, secret, "(hidden)")
	}
	return regexp.MustCompile(`://[^/\s]+@`).ReplaceAllString(message, "://(hidden)@")
}
