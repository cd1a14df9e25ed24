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
	if r.Length == 0 || end > len(line) {
		return model.Edit{}, false
	}
	return lineEdit(at, line, at.Column-1, end, r.NewText), true
}

// lineEdit replaces some bytes of the line at a position.
func lineEdit(at model.Position, line string, start, end int, newText string) model.Edit {
	column := func(offset int) int { return utf8.RuneCountInString(line[:offset]) + 1 }
	at.Column = column(start)
	return model.Edit{Position: at, EndLine: at.Line, EndColumn: column(end), NewText: newText}
}

func (c *Collector) correctionEdits(correction suggest.Correction, at model.Position) []model.Edit {
	if correction.Written == "" {
		return nil
	}
	edits := c.wordEdits(correction, at)
	if len(edits) > 0 && c.wouldRepeatKey(correction, edits[0].Position) {
		return nil
	}
	return edits
}

// wordEdits looks for the word on the line, since it may be a part of a string, or in a file that does not
// parse. Where the line leaves doubt, it takes the label or the value that starts at the position.
func (c *Collector) wordEdits(correction suggest.Correction, at model.Position) []model.Edit {
	if edit, ok := editFor(correction, at, c.Line(at)); ok {
		return []model.Edit{edit}
	}
	for _, action := range []Action{Set, Rename} {
		rewrite := Rewrite{Action: action, From: correction.Written, To: correction.Meant}
		if edits := c.rewriteEdits(at, []Rewrite{rewrite}); edits != nil {
			return edits
		}
	}
	return nil
}

// editFor returns the edit that makes a correction on the line at a position.
// There is one only if the word stands exactly once from that column on.
func editFor(correction suggest.Correction, at model.Position, line string) (model.Edit, bool) {
	from := max(at.Column-1, 0)
	if from > len(line) || !isCUE(at.File) && !isASCII(line[:from]) {
		return model.Edit{}, false
	}
	wholeWord := regexp.MustCompile(`(?:^|[^\w-])(` + regexp.QuoteMeta(correction.Written) + `)(?:[^\w-]|$)`)
	matches := wholeWord.FindAllStringSubmatchIndex(line[from:], 2)
	if len(matches) != 1 {
		return model.Edit{}, false
	}
	start := from + matches[0][2]
	end := from + matches[0][3]

	newText := correction.Meant
	isQuoted := strings.Count(line[:start], `"`)%2 == 1
	if isCUE(at.File) && !isQuoted && !cueIdentifier.MatchString(newText) {
		newText = strconv.Quote(newText)
	}
	return lineEdit(at, line, start, end, newText), true
}
