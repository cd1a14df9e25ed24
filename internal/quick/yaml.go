// Package quick reads and writes the usual forms of YAML and JSON, several times faster than the libraries.
// It declines whatever is rare or wrong, so a caller falls back on the library, which also words the errors.
package quick

import (
	"bytes"
	"unicode/utf8"
)

const (
	maxDepth = 100
	// maxKeyLength is less than the 1024 characters that YAML looks ahead for a colon.
	maxKeyLength = 1000
	// atEnd is the column after the last line.
	atEnd = -1
)

// declined is the panic that ends a reading or writing.
type declined struct{}

func require(condition bool) {
	if !condition {
		panic(declined{})
	}
}

func recoverDeclined() {
	if cause := recover(); cause != nil && cause != (declined{}) {
		panic(cause)
	}
}

// Manifest reads a block map as sigs.k8s.io/yaml does by way of JSON, with whole numbers as int64.
func Manifest(text []byte) (fields map[string]any, ok bool) { return (&yamlReader{text: text}).read() }

// Values is Manifest with every number as a float64, as in Helm.
func Values(text []byte) (fields map[string]any, ok bool) {
	return (&yamlReader{text: text, onlyFloats: true}).read()
}

// RepeatsNoKey is true only for a text in which no map has a key twice.
func RepeatsNoKey(text []byte) bool {
	r := &yamlReader{text: text}
	_, ok := r.read()
	return ok && !r.hasRepeats
}

type yamlReader struct {
	text []byte
	// at is the offset of the next byte. column is where the node at it stands in its line.
	at, column int
	depth      int
	onlyFloats bool
	hasRepeats bool
	// buffer holds a scalar of several pieces.
	buffer []byte
}

func (r *yamlReader) read() (fields map[string]any, ok bool) {
	defer recoverDeclined()
	require(hasOrdinaryCharacters(r.text))
	r.findContent()
	require(r.column != atEnd)
	value := r.node(atEnd)
	require(r.column == atEnd)
	fields, ok = value.(map[string]any)
	return fields, ok
}

// hasOrdinaryCharacters is false for what YAML refuses, skips, or takes for the end of a line.
func hasOrdinaryCharacters(text []byte) bool {
	for i := 0; i < len(text); i++ {
		if c := text[i]; ' ' <= c && c <= '~' || c == '\n' || c == '\t' {
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		if r < 0xa0 || r == 0x2028 || r == 0x2029 || r == 0xfeff || 0xfffd <= r && r <= 0xffff {
			return false
		}
		i += size - 1
	}
	return true
}

// peek returns the byte at some distance. Past the end, that is a newline.
func (r *yamlReader) peek(distance int) byte {
	if r.at+distance < len(r.text) {
		return r.text[r.at+distance]
	}
	return '\n'
}

func (r *yamlReader) restOfLine() []byte {
	rest := r.text[r.at:]
	if end := bytes.IndexByte(rest, '\n'); end >= 0 {
		return rest[:end]
	}
	return rest
}

func (r *yamlReader) skipLine() { r.at = min(r.at+len(r.restOfLine())+1, len(r.text)) }

func (r *yamlReader) skipSpaces() (count int) {
	for r.peek(count) == ' ' {
		count++
	}
	r.at += count
	return count
}

// findContent goes from the start of a line to the next node.
func (r *yamlReader) findContent() {
	for ; r.at < len(r.text); r.skipLine() {
		r.column = r.skipSpaces()
		if next := r.peek(0); next != '\n' && next != '#' {
			require(!r.isAtMarker())
			return
		}
	}
	r.column = atEnd
}

func (r *yamlReader) isAtMarker() bool {
	rest := r.text[r.at:]
	return r.column == 0 && (bytes.HasPrefix(rest, []byte("---")) || bytes.HasPrefix(rest, []byte("...")))
}

// endsLine skips spaces, and reports whether the line has nothing more but a comment.
func (r *yamlReader) endsLine() bool {
	r.skipSpaces()
	return r.peek(0) == '\n' || r.peek(0) == '#' && r.text[r.at-1] == ' '
}

func (r *yamlReader) nextLine() {
	require(r.endsLine())
	r.skipLine()
	r.findContent()
}

// isIndicator reports whether the next byte is c, with a space or the end of the line after it.
func (r *yamlReader) isIndicator(c byte) bool {
	return r.peek(0) == c && (r.peek(1) == ' ' || r.peek(1) == '\n')
}

// node reads a value and goes on to the next node. parent is the column of the map or list that holds it.
func (r *yamlReader) node(parent int) any {
	r.depth++
	require(r.depth < maxDepth)
	defer func() { r.depth-- }()
	if r.isIndicator('-') {
		return r.list()
	}
	start := r.at
	if key, isKey := r.key(); isKey {
		return r.mapping(key)
	}
	r.at = start
	return r.inline(parent)
}

func (r *yamlReader) list() []any {
	var items []any
	for column := r.column; r.column == column && r.isIndicator('-'); {
		dash := r.at
		r.at++
		if r.endsLine() {
			r.nextLine()
		} else {
			r.column += r.at - dash
		}
		var item any
		if r.column > column {
			item = r.node(column)
		}
		items = append(items, item)
		require(r.column <= column)
	}
	return items
}

func (r *yamlReader) mapping(key string) map[string]any {
	fields := map[string]any{}
	for column, isKey := r.column, true; ; key, isKey = r.key() {
		require(isKey)
		before := len(fields)
		fields[key] = r.fieldValue(column)
		r.hasRepeats = r.hasRepeats || len(fields) == before
		if r.column < column {
			return fields
		}
		require(r.column == column)
	}
}

func (r *yamlReader) fieldValue(column int) any {
	if !r.endsLine() {
		return r.inline(column)
	}
	r.nextLine()
	if r.column > column || r.column == column && r.isIndicator('-') {
		return r.node(column)
	}
	return nil
}

// key reads a key and its colon. If there is none, the caller must restore the offset.
func (r *yamlReader) key() (key string, isKey bool) {
	start := r.at
	switch r.peek(0) {
	case '|', '>', '[', '{':
		return "", false
	case '"', '\'':
		lineEnd := r.at + len(r.restOfLine())
		key = r.quoted()
		if r.at > lineEnd || !r.isIndicator(':') {
			return "", false
		}
	default:
		require(r.startsPlain())
		text := r.plainLine()
		if r.peek(0) != ':' {
			return "", false
		}
		require(kindOf(text) == textKind)
		key = string(text)
	}
	r.at++
	require(key != "<<" && r.at-start < maxKeyLength)
	return key, true
}

// inline reads a value that is no block map or list, and goes on to the next node.
func (r *yamlReader) inline(parent int) (value any) {
	switch r.peek(0) {
	case '|', '>':
		return r.block(parent)
	case '"', '\'':
		value = r.quoted()
	case '[':
		value = r.flowList()
	case '{':
		require(r.peek(1) == '}')
		r.at += len("{}")
		value = map[string]any{}
	default:
		return r.plain(parent)
	}
	r.nextLine()
	return value
}

// flowList reads a list of words and quoted strings on one line.
func (r *yamlReader) flowList() []any {
	items := []any{}
	r.at++
	for r.skipSpaces(); r.peek(0) != ']'; r.skipSpaces() {
		if next := r.peek(0); next == '"' || next == '\'' {
			items = append(items, r.quoted())
		} else {
			start := r.at
			for isWordByte(r.peek(0)) {
				r.at++
			}
			require(r.at > start && next != '-')
			items = append(items, r.resolve(r.text[start:r.at]))
		}
		if r.skipSpaces(); r.peek(0) != ']' {
			require(r.peek(0) == ',')
			r.at++
		}
	}
	r.at++
	return items
}

func isWordByte(c byte) bool {
	return isLetter(c) || isDigit(c) || c == '-' || c == '_' || c == '.' || c == '/'
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
