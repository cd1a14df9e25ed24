// Package mistake recognises what people write in CUE out of habits from YAML and other
// languages. CUE reports those by their effects; a finding here names the cause, and what to write.
package mistake

import (
	"regexp"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/secret"
)

// Source is a CUE file, with "\n" for its line ends.
type Source struct{ Name, Text string }

// span is a range of bytes in a Source.
type span struct{ start, end int }

// The bytes that stand for strings and comments in masked text.
const (
	inString  = "\x00"
	inComment = "\x01"
)

var stringOrComment = regexp.MustCompile(
	`(?s)#*"""\n.*?"""#*|#*'''\n.*?'''#*|#+"[^\n]*?"#+|"(\\[^\n]|[^"\\\n])*"|'(\\[^\n]|[^'\\\n])*'|//[^\n]*`)

// masked returns the text with its strings and comments blotted out, at the same offsets.
// CUE's own scanner is of no use past the first fault.
func (s Source) masked() string {
	return stringOrComment.ReplaceAllStringFunc(s.Text, func(match string) string {
		if strings.HasPrefix(match, "//") {
			return strings.Repeat(inComment, len(match))
		}
		return strings.Repeat(inString, len(match))
	})
}

func (s Source) text(part span) string { return s.Text[part.start:part.end] }

func (s Source) position(offset int) model.Position {
	before := s.Text[:offset]
	return model.Position{
		File:   s.Name,
		Line:   strings.Count(before, "\n") + 1,
		Column: offset - strings.LastIndexByte(before, '\n'),
	}
}

// lineAround returns the line of a text that holds an offset, without its end.
func lineAround(text string, offset int) span {
	line := span{strings.LastIndexByte(text[:offset], '\n') + 1, len(text)}
	if length := strings.IndexByte(text[offset:], '\n'); length >= 0 {
		line.end = offset + length
	}
	return line
}

// find returns the first group of a pattern's first match within a part of a text.
func find(pattern *regexp.Regexp, text string, within span) (span, bool) {
	match := pattern.FindStringSubmatchIndex(text[within.start:within.end])
	if match == nil {
		return span{}, false
	}
	return span{within.start + match[2], within.start + match[3]}, true
}

// mayBeSecret reports whether a part is on a line whose value no message may quote.
func (s Source) mayBeSecret(part span) bool {
	lines := strings.Split(s.Text, "\n")
	index := s.position(part.start).Line - 1
	// As it stands, the value could be taken for a reference, which is no secret.
	line := lineAround(s.Text, part.start)
	quoted := `"` + s.text(part) + `"`
	lines[index] = s.Text[line.start:part.start] + quoted + s.Text[part.end:line.end]
	return !strings.Contains(secret.Line(lines, index), quoted)
}

func (s Source) finding(offset int, message, hint string) *diag.Finding {
	return &diag.Finding{At: s.position(offset), Message: message, Hint: hint}
}

// replacement is a finding that is mended by writing other text for a part of a line.
func (s Source) replacement(part span, newText, message, hint string) *diag.Finding {
	finding := s.finding(part.start, message, hint)
	finding.Replacement = diag.Replacement{Length: part.end - part.start, NewText: newText}
	return finding
}
