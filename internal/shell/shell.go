// Package shell writes text so that a POSIX shell reads it back unchanged.
package shell

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

var escapeInDoubleQuotes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, "`", "\\`")

// Quote returns a shell word whose value is text. What cannot be shown safely
// is written in octal, so that no name adds a line to a script.
func Quote(text string) string {
	needsQuotes := func(r rune) bool { return !isBare(r) }
	if text != "" && !strings.ContainsFunc(text, needsQuotes) {
		return text
	}

	// Single quotes cannot hold a single quote, and shellcheck warns of the other three inside them.
	needsDoubleQuotes := strings.ContainsAny(text, "'$`\\")
	// An interactive shell expands "!" even inside double quotes.
	expandsHistory := needsDoubleQuotes && strings.Contains(text, "!")
	// Command substitution would drop the newlines at the end, so those stay outside it.
	body := strings.TrimRight(text, "\n")

	switch {
	case expandsHistory || strings.ContainsFunc(body, isUnprintable):
		return `"$(printf '` + octalFormat(body) + `')` + text[len(body):] + `"`
	case needsDoubleQuotes:
		return `"` + escapeInDoubleQuotes.Replace(text) + `"`
	}
	return "'" + text + "'"
}

// Join returns the quoted texts, with spaces between them.
func Join(texts ...string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = Quote(text)
	}
	return strings.Join(quoted, " ")
}

// OneLine returns text as it may stand in a comment or a message.
func OneLine(text string) string {
	if strings.ContainsFunc(text, isUnprintable) {
		return strconv.QuoteToASCII(text)
	}
	return text
}

// octalFormat returns a format from which printf writes text.
func octalFormat(text string) string {
	var format strings.Builder
	for i, b := range []byte(text) {
		looksLikeOption := i == 0 && b == '-'
		if isBare(rune(b)) && !looksLikeOption {
			format.WriteByte(b)
		} else {
			fmt.Fprintf(&format, `\%03o`, b)
		}
	}
	return format.String()
}

func isBare(r rune) bool {
	isAlphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
	return isAlphanumeric || strings.ContainsRune("-_./:@+", r)
}

func isUnprintable(r rune) bool { return r < ' ' || r > '~' && !unicode.IsLetter(r) }
