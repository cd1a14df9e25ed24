package format

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/fields"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/words"
)

// Where detail is folded: the lines shown of one edit, and the characters of one line.
const (
	crdLines     = 12
	addedLines   = 20
	changedLines = 200
	lineWidth    = 400
)

// line has the sign "+", "-" or " ", or is a remark.
type line struct{ Sign, Text string }

// remark is the sign of a line that says what is folded.
const remark = "#"

func linesOf(changed []fields.Field) []line {
	var lines []line
	for _, field := range changed {
		lines = append(lines, fieldLines(field)...)
	}
	return lines
}

// foldedLines writes some fields of a change, less its version labels and whatever is too long.
func foldedLines(change diff.Change, changed []fields.Field) []line {
	changed = slices.DeleteFunc(slices.Clone(changed), func(field fields.Field) bool { return field.VersionLabel })
	switch {
	case change.Action == fields.Added:
		return fold(linesOf(changed), addedLines)
	case change.IsCRD():
		return crdEditLines(changed)
	}
	return fold(linesOf(changed), changedLines)
}

func fold(lines []line, limit int) []line {
	if len(lines) > limit+1 {
		rest := words.Count(len(lines)-limit, "more line")
		lines = append(lines[:limit:limit], line{remark, rest + " folded"})
	}
	for i := range lines {
		lines[i].Text = shorten(lines[i].Text)
	}
	return lines
}

func shorten(text string) string {
	if len(text) <= lineWidth {
		return text
	}
	return strings.ToValidUTF8(text[:lineWidth], "") + "…"
}

func fieldLines(field fields.Field) []line {
	path := plain(field.Path)
	switch {
	case field.Lines != nil:
		lines := []line{{" ", path + ": |"}}
		for _, text := range field.Lines {
			if text == "…" {
				text = " …"
			}
			lines = append(lines, line{text[:1], "  " + plain(text[1:])})
		}
		return lines
	case field.Action == fields.Added:
		return valueLines("+", path, field.New)
	case field.Action == fields.Removed:
		return valueLines("-", path, field.Old)
	case field.Action == fields.Reordered:
		return []line{{"-", path + " order: " + inline(field.Old)}, {"+", path + " order: " + inline(field.New)}}
	}
	return append(valueLines("-", path, field.Old), valueLines("+", path, field.New)...)
}

func valueLines(sign, path string, value any) []line {
	// As the value of a key, it comes out with the right indentation for a map, a list or a text.
	const key = "k"
	encoded := string(manifest.Encode(map[string]any{key: value}))
	afterKey := strings.TrimSuffix(strings.TrimPrefix(encoded, key), "\n")

	var lines []line
	for text := range strings.SplitSeq(path+afterKey, "\n") {
		lines = append(lines, line{sign, plain(text)})
	}
	return lines
}

func inline(value any) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return plain(fmt.Sprint(value))
	}
	return plain(strings.TrimSpace(text.String()))
}

// plain writes out the characters that would end a line, steer a terminal or hide from a reader.
func plain(text string) string {
	isOdd := func(c rune) bool { return !unicode.IsPrint(c) && c != '\t' }
	if !strings.ContainsFunc(text, isOdd) {
		return text
	}
	var shown strings.Builder
	for _, c := range text {
		if isOdd(c) {
			shown.WriteString(strings.Trim(strconv.QuoteRuneToASCII(c), "'"))
		} else {
			shown.WriteRune(c)
		}
	}
	return shown.String()
}
