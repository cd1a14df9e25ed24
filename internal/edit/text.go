package edit

import (
	"bytes"
	"sort"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/garboard/garboard/internal/manifest"
)

// text is a file's content as findings count its lines and columns, and what it takes to save it as it was.
type text struct {
	// content is UTF-8 without a byte order mark. It keeps its CRLFs.
	content    string
	lineStarts []int
	encoding   encoding.Encoding
	// hasLoneCR is set for a file whose lines end in a carriage return alone.
	hasLoneCR bool
}

func decode(data []byte) *text {
	t := &text{content: string(manifest.Text(data)), encoding: encoding.Nop}
	switch {
	case bytes.HasPrefix(data, []byte("\xef\xbb\xbf")):
		t.encoding = unicode.UTF8BOM
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		t.encoding = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		t.encoding = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	t.hasLoneCR = bytes.ContainsRune(data, '\r') && !bytes.ContainsRune(data, '\n')
	t.lineStarts = []int{0}
	for i := range len(t.content) {
		if t.content[i] == '\n' {
			t.lineStarts = append(t.lineStarts, i+1)
		}
	}
	return t
}

// encode returns new content in the file's own encoding.
func (t *text) encode(content string) ([]byte, error) {
	if t.hasLoneCR {
		content = strings.ReplaceAll(content, "\n", "\r")
	}
	return t.encoding.NewEncoder().Bytes([]byte(content))
}

// offset returns the place of a line and column, which may be just past the line's end.
func (t *text) offset(line, column int, inBytes bool) (int, bool) {
	if line < 1 || line > len(t.lineStarts) || column < 1 {
		return 0, false
	}
	offset := t.lineStarts[line-1]
	end := t.lineEnd(offset)
	if inBytes {
		return offset + column - 1, offset+column-1 <= end
	}
	for range column - 1 {
		if offset >= end {
			return 0, false
		}
		_, size := utf8.DecodeRuneInString(t.content[offset:])
		offset += size
	}
	return offset, true
}

// place returns the line of an offset, and its column in characters.
func (t *text) place(offset int) (line, column int) {
	line = sort.SearchInts(t.lineStarts, offset+1)
	return line, utf8.RuneCountInString(t.content[t.lineStarts[line-1]:offset]) + 1
}

func (t *text) lineStart(offset int) int { return strings.LastIndexByte(t.content[:offset], '\n') + 1 }

// lineEnd returns the offset of the line's CRLF or LF, or the end of the file.
func (t *text) lineEnd(offset int) int {
	if i := strings.IndexAny(t.content[offset:], "\r\n"); i >= 0 {
		return offset + i
	}
	return len(t.content)
}

func (t *text) nextLine(offset int) int {
	if i := strings.IndexByte(t.content[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(t.content)
}

// skip returns the first offset, from one on, whose byte is not in a set.
func (t *text) skip(offset int, set string) int {
	return len(t.content) - len(strings.TrimLeft(t.content[offset:], set))
}

// before returns the part of a line that precedes an offset.
func (t *text) before(offset int) string { return t.content[t.lineStart(offset):offset] }

func (t *text) startsLine(offset int) bool { return strings.TrimSpace(t.before(offset)) == "" }

// indentation returns the blanks with which an offset's line begins.
func (t *text) indentation(offset int) string {
	start := t.lineStart(offset)
	return t.content[start:t.skip(start, " \t")]
}

// withLineEnds gives new text the line end of the file's first line.
func (t *text) withLineEnds(added string) string {
	if !strings.HasPrefix(t.content[t.lineEnd(0):], "\r\n") {
		return added
	}
	return strings.ReplaceAll(strings.ReplaceAll(added, "\r\n", "\n"), "\n", "\r\n")
}
