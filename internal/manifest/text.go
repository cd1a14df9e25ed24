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
	start, startLine, offset, number, hasContent := 0, 1, 0, 0, false
	end := func() {
		if hasContent {
			documents = append(documents, Document{text[start:offset], startLine})
		}
	}
	for line := range bytes.Lines(text) {
		number++
		if rest, ok := cutMarker(line); ok {
			end()
			// A document may begin on its marker's line, as in "--- {a: 1}".
			start, startLine, hasContent = offset+len(line), number+1, isContent(rest)
			if hasContent {
				start, startLine = offset, number
			}
		} else if !hasContent {
			if hasContent = isContent(line); hasContent && line[0] == '%' {
				start, startLine, hasContent = offset+len(line), number+1, false
			}
		}
		offset += len(line)
	}
	end()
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
func (d Document) FirstLine() int {
	number := d.Line
	for line := range bytes.Lines(d.Text) {
		if isContent(line) {
			break
		}
		number++
	}
	return number
}
