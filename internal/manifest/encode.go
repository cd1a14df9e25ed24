package manifest

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// Encode writes a decoded value as block YAML with sorted keys.
//
// The bytes are a stored format, and are read by YAML 1.1 parsers (kubectl, Argo
// CD) and by YAML 1.2 ones (kustomize). So a string is bare only when neither
// could take it for anything else, and no line is folded. The YAML libraries
// promise neither that nor stable bytes.
func Encode(value any) []byte {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	e.out = e.out[:0]
	if isBlock(value) {
		e.block(value, 0, false)
	} else {
		e.scalar(value, 2)
	}
	return bytes.Clone(e.out)
}

type encoder struct{ out []byte }

// encoders saves growing a buffer for every object.
var encoders = sync.Pool{New: func() any { return new(encoder) }}

func isBlock(value any) bool {
	fields, _ := value.(map[string]any)
	items, _ := value.([]any)
	return len(fields)+len(items) > 0
}

func (e *encoder) write(text string) { e.out = append(e.out, text...) }

func (e *encoder) indent(width int) {
	for range width {
		e.out = append(e.out, ' ')
	}
}

// block writes a map or list that is not empty. With begun, a "- " has already
// taken the place of the first line's indentation.
func (e *encoder) block(value any, width int, begun bool) {
	startLine := func() {
		if !begun {
			e.indent(width)
		}
		begun = false
	}
	switch value := value.(type) {
	case map[string]any:
		for _, key := range Keys(value) {
			startLine()
			e.field(key, value[key], width)
		}
	case []any:
		for _, item := range value {
			startLine()
			e.write("- ")
			if isBlock(item) {
				e.block(item, width+2, true)
			} else {
				e.scalar(item, width+2)
			}
		}
	}
}

func (e *encoder) field(key string, value any, width int) {
	const longestImplicitKey = 1000 // parsers look 1024 characters ahead for the colon
	if !isBare(key) {
		key = quote(key)
	}
	if len(key) > longestImplicitKey {
		e.write("? " + key + "\n")
		e.indent(width)
	} else {
		e.write(key)
	}
	if !isBlock(value) {
		e.write(": ")
		e.scalar(value, width+2)
		return
	}
	e.write(":\n")
	if _, isMap := value.(map[string]any); isMap {
		width += 2
	}
	e.block(value, width, false)
}

func (e *encoder) scalar(value any, width int) {
	switch value := value.(type) {
	case string:
		switch {
		case isBare(value):
			e.write(value)
		case fitsLiteral(value):
			e.literal(value, width)
			return
		default:
			e.write(quote(value))
		}
	case int64:
		e.out = strconv.AppendInt(e.out, value, 10)
	case bool:
		e.out = strconv.AppendBool(e.out, value)
	default:
		text, _ := json.Marshal(value)
		if _, isFloat := value.(float64); isFloat && !bytes.Contains(text, []byte(".")) {
			text = bytes.Replace(text, []byte("e"), []byte(".0e"), 1) // YAML 1.1 wants the point
		}
		e.out = append(e.out, text...)
	}
	e.write("\n")
}

func (e *encoder) literal(text string, width int) {
	e.write("|")
	if text[0] == ' ' || text[0] == '\n' || text[0] == '\t' {
		e.write("2")
	}
	if !strings.HasSuffix(text, "\n") {
		e.write("-")
	}
	e.write("\n")
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		if line != "" {
			e.indent(width)
		}
		e.write(line)
		e.write("\n")
	}
}

// fitsLiteral reports whether text can be a "|" block. Blanks at the end of a
// line or of the text rule it out: editors and git hooks strip those from files.
func fitsLiteral(text string) bool {
	if !strings.Contains(text, "\n") || text == "\n" || strings.HasSuffix(text, "\n\n") {
		return false
	}
	previous := '\n'
	for _, r := range text {
		endsInBlank := r == '\n' && (previous == ' ' || previous == '\t')
		needsEscape := r != '\n' && r != '\t' && !isPrintable(r)
		if endsInBlank || needsEscape {
			return false
		}
		previous = r
	}
	return previous != ' ' && previous != '\t'
}

func isPrintable(r rune) bool {
	if r < 0x7f {
		return r >= ' '
	}
	// Fixed ranges, since the Unicode tables change with the Go version.
	invisible := r <= 0xa0 || r == 0xad || 0x2000 <= r && r <= 0x200f || 0x2028 <= r && r <= 0x202f ||
		0x205f <= r && r <= 0x206f || r == 0x3000 || r == 0x1680 || r == 0xfeff || 0xfffd <= r && r <= 0xffff
	return !invisible
}

func isBare(text string) bool {
	if text == "" || strings.HasSuffix(text, " ") || strings.HasSuffix(text, ":") ||
		strings.Contains(text, ": ") || strings.Contains(text, " #") ||
		strings.ContainsFunc(text, func(r rune) bool { return !isPrintable(r) }) {
		return false
	}
	switch first := text[0]; {
	case isLetter(first):
		return len(text) > len("false") || !slices.Contains(keywords, strings.ToLower(text))
	case '0' <= first && first <= '9':
		// Quantities such as 100m and 1Gi hold a letter that no number or date has.
		return strings.ContainsAny(text, "ghijklmnpqrsuvwyGHIJKLMNPQRSUVWY/")
	case first == '-':
		return len(text) > 2 && text[1] == '-' && isLetter(text[2]) // a --flag
	default:
		return first == '/' || first == '$' || first == '(' || first == '^'
	}
}

var keywords = []string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func quote(text string) string {
	quoted := []byte{'"'}
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			quoted = append(quoted, '\\', byte(r))
		case isPrintable(r):
			quoted = append(quoted, string(r)...)
		case r <= unicode.MaxASCII || r > unicode.MaxLatin1:
			escaped := strconv.QuoteRuneToASCII(r)
			quoted = append(quoted, escaped[1:len(escaped)-1]...)
		default:
			quoted = strconv.AppendInt(append(quoted, `\u00`...), int64(r), 16)
		}
	}
	return string(append(quoted, '"'))
}
