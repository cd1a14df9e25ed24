package runbook

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// quote returns a shell word whose value is text. What cannot be shown safely
// is written in octal, so that no name adds a line to the script.
func quote(text string) string {
	if text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !isBare(r) }) {
		return text
	}
	// Command substitution would drop the newlines at the end.
	if trimmed := strings.TrimRight(text, "\n"); strings.ContainsFunc(trimmed, isOdd) {
		var format strings.Builder
		for i, b := range []byte(trimmed) {
			if isBare(rune(b)) && (i > 0 || b != '-') {
				format.WriteByte(b)
			} else {
				fmt.Fprintf(&format, `\%03o`, b)
			}
		}
		return `"$(printf '` + format.String() + `')` + text[len(trimmed):] + `"`
	}
	if strings.ContainsAny(text, "'$`\\") {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, "`", "\\`").Replace(text) + `"`
	}
	return "'" + text + "'"
}

func quoteAll(texts ...string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quote(text)
	}
	return strings.Join(quoted, " ")
}

func isBare(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("-_./:@+", r)
}

func isOdd(r rune) bool { return r < ' ' || r > '~' && !unicode.IsLetter(r) }

// shown returns text as it may stand in a comment or a message: on one line.
func shown(text string) string {
	if strings.ContainsFunc(text, isOdd) {
		return strconv.QuoteToASCII(text)
	}
	return text
}
