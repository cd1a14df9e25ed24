// Package manifest turns YAML and JSON into objects and back, as a Kubernetes
// client reads them, and finds the line on which a field was written.
package manifest

import (
	"bytes"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns a file's content as UTF-8 without a byte order mark.
func Text(data []byte) []byte {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return data
	}
	// YAML ends a line at a lone carriage return, so all that counts lines must too.
	if bytes.ContainsRune(text, '\r') && !bytes.ContainsRune(text, '\n') {
		return bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	return text
}

// Document is one document of a YAML stream.
type Document struct {
	Text []byte
	// Line is the line of the file on which Text begins.
	Line int
}

// Split cuts a YAML stream at its "---" and "..." lines. Documents with nothing
// but blanks and comments are left out.
func Split(text []byte) []Document {
	var documents []Document
	current := Document{Line: 1}
	start := 0
	hasContent := false
	offset := 0
	number := 0

	finish := func() {
		if hasContent {
			current.Text = text[start:offset]
			documents = append(documents, current)
		}
	}
	for line := range bytes.Lines(text) {
		number++
		rest, isMarker := cutMarker(line)
		if isMarker {
			finish()
		}

		isDirective := !hasContent && line[0] == '%'
		switch {
		case isMarker && isContent(rest):
			// A document may begin on its marker's line, as in "--- {a: 1}".
			start = offset
			current.Line = number
			hasContent = true
		case isMarker || isDirective:
			start = offset + len(line)
			current.Line = number + 1
			hasContent = false
		case !hasContent:
			hasContent = isContent(line)
		}
		offset += len(line)
	}
	finish()
	return documents
}

func cutMarker(line []byte) (rest []byte, ok bool) {
	if !bytes.HasPrefix(line, []byte("---")) && !bytes.HasPrefix(line, []byte("...")) {
		return nil, false
	}
	rest = line[3:]
	return rest, len(rest) == 0 || bytes.IndexByte([]byte(" \t\r\n"), rest[0]) >= 0 || line[0] == '-' && rest[0] == '#'
}

func isContent(line []byte) bool {
	line = bytes.TrimSpace(line)
	return len(line) > 0 && line[0] != '#'
}

// FirstLine returns the line of the file that holds the document's first field.
func (d Document) FirstLine() int { return d.content().Line }

// content returns the document without the blank lines and comments that it begins with.
func (d Document) content() Document {
	for line := range bytes.Lines(d.Text) {
		if isContent(line) {
			break
		}
		d.Text = d.Text[len(line):]
		d.Line++
	}
	return d
}

// EndLine gives the last line of a text a newline if it has none, as Helm 4 does
// with a values file. That shows in a block scalar at the end.
func EndLine(text []byte) []byte {
	if bytes.HasSuffix(text, []byte("\n")) {
		return text
	}
	return append(text[:len(text):len(text)], '\n')
}
