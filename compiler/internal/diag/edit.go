package diag

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/suggest"
)

var (
	// token matches a quoted string or a bare word, in CUE and YAML alike.
	token         = regexp.MustCompile(`^("(\\.|[^"\\])*"|'[^']*'|[^\s:,{}\[\]]+)`)
	cueIdentifier = regexp.MustCompile(`^[A-Za-z_$][\w$]*$`)
)

// isASCII tells where a column is also an offset. Past another character it is
// not, since CUE counts columns in bytes and YAML in characters.
func isASCII(text string) bool { return utf8.RuneCountInString(text) == len(text) }

// endOfToken returns the column just past the name or value that starts at a column, or 0.
func endOfToken(line string, column int) int {
	if column < 1 || column > len(line) {
		return 0
	}
	end := column - 1 + len(token.FindString(line[column-1:]))
	if end < column || !isASCII(line[:end]) {
		return 0
	}
	return end + 1
}

// edit returns the edit that makes a replacement on the line at a position.
func (r Replacement) edit(at model.Position, line string) (model.Edit, bool) {
	end := at.Column - 1 + r.Length
	if r.Length == 0 || end > len(line) || !isASCII(line[:end]) {
		return model.Edit{}, false
	}
	return model.Edit{Position: at, EndLine: at.Line, EndColumn: end + 1, NewText: r.NewText}, true
}

// editFor returns the edit that makes a correction on the line at a position.
// There is one only if the word stands exactly once from that column on.
func editFor(correction suggest.Correction, at model.Position, line string) (model.Edit, bool) {
	from := max(at.Column-1, 0)
	if correction.Written == "" || from > len(line) {
		return model.Edit{}, false
	}
	wholeWord := regexp.MustCompile(`(?:^|[^\w-])(` + regexp.QuoteMeta(correction.Written) + `)(?:[^\w-]|$)`)
	matches := wholeWord.FindAllStringSubmatchIndex(line[from:], 2)
	if len(matches) != 1 {
		return model.Edit{}, false
	}
	start := from + matches[0][2]
	end := from + matches[0][3]
	if !isASCII(line[:end]) {
		return model.Edit{}, false
	}

	newText := correction.Meant
	isQuoted := strings.Count(line[:start], `"`)%2 == 1
	if strings.HasSuffix(at.File, ".cue") && !isQuoted && !cueIdentifier.MatchString(newText) {
		newText = strconv.Quote(newText)
	}
	return model.Edit{
		Position:  model.Position{File: at.File, Line: at.Line, Column: start + 1},
		EndLine:   at.Line,
		EndColumn: end + 1,
		NewText:   newText,
	}, true
}
