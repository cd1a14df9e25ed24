// Package cuetext writes data as readable CUE.
package cuetext

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/manifest"
)

// Format indents and aligns CUE source.
func Format(source []byte) ([]byte, error) { return compiler.Format(source) }

var identifier = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)

// reserved are the keywords, and the names that a bare label would hide from the fields around it.
var reserved = []string{
	"null", "true", "false", "for", "in", "if", "let", "package", "import", "try", "else", "otherwise", "fallback",
	"cluster", "params", "string", "int", "bool", "float", "number", "bytes", "len", "close", "and", "or",
}

// Label returns a field's name, in quotes where it needs them.
func Label(name string) string {
	if identifier.MatchString(name) && !slices.Contains(reserved, name) {
		return name
	}
	return scalar(name)
}

// Expression is CUE source that stands in the place of a value.
type Expression string

// Style is a way to lay data out.
type Style struct {
	// Width is the length up to which the items of a list or struct share a line.
	Width int
	// First holds the fields that come before the others, which are sorted.
	First []string
}

var narrow = Style{Width: 60}

// Value returns decoded JSON as a CUE expression. Format gives it its indentation.
func Value(value any) string { return narrow.Value(value) }

// Field returns `name: value`, with a chain of single fields on one line.
func Field(name string, value any) string { return narrow.Field(name, value) }

// Value is the function Value, in this style.
func (s Style) Value(value any) string {
	switch value := value.(type) {
	case Expression:
		return string(value)
	case map[string]any:
		var fields []string
		for _, key := range s.keys(value) {
			fields = append(fields, s.Field(key, value[key]))
		}
		return s.enclose("{", fields, "}", "\n")
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = s.Value(item)
		}
		return s.enclose("[", items, "]", ",\n")
	case string:
		if fitsBlock(value) {
			return `"""` + "\n" + strings.ReplaceAll(value, `\`, `\\`) + "\n" + `"""`
		}
	}
	return scalar(value)
}

func (s Style) keys(fields map[string]any) []string {
	rank := func(key string) int {
		if i := slices.Index(s.First, key); i >= 0 {
			return i
		}
		return len(s.First)
	}
	keys := manifest.Keys(fields)
	slices.SortStableFunc(keys, func(a, b string) int { return rank(a) - rank(b) })
	return keys
}

// Field is the function Field, in this style.
func (s Style) Field(name string, value any) string {
	if fields, ok := value.(map[string]any); ok && len(fields) == 1 {
		key := manifest.Keys(fields)[0]
		return Label(name) + ": " + s.Field(key, fields[key])
	}
	return Label(name) + ": " + s.Value(value)
}

func (s Style) enclose(open string, parts []string, closing, separator string) string {
	if line := strings.Join(parts, ", "); len(line) <= s.Width && !strings.Contains(line, "\n") {
		return open + line + closing
	}
	return open + "\n" + strings.Join(parts, separator) + separator + closing
}

// fitsBlock reports whether text has several lines, and survives being written as a """ block.
func fitsBlock(text string) bool {
	isMultiline := strings.Contains(strings.TrimSuffix(text, "\n"), "\n")
	hasTrailingBlank := strings.Contains(text+"\n", " \n") || strings.Contains(text+"\n", "\t\n")
	needsEscape := func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsPrint(r) }
	isLiteral := !strings.Contains(text, `"""`) && !strings.ContainsFunc(text, needsEscape)
	return isMultiline && isLiteral && !hasTrailingBlank
}

// scalar relies on JSON being CUE, but for a byte order mark within a string.
func scalar(value any) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.ReplaceAll(strings.TrimSuffix(text.String(), "\n"), "\ufeff", `\ufeff`)
}
