package mistake

import (
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
)

var curlyQuote = regexp.MustCompile(`([“”‘’])`)

func (f brokenFile) curlyQuote() *diag.Finding {
	quote, ok := find(curlyQuote, f.code, f.line)
	if !ok {
		return nil
	}
	return f.finding(quote.start, f.text(quote)+" is a curly quote", `put a plain " at each end of the text`)
}

// unknownEscape matches a line up to a backslash that escapes nothing, as in a regular expression.
var unknownEscape = regexp.MustCompile(`^(?:[^\\]|\\[abfnrtvuU/\\"(])*(\\)[^abfnrtvuU/\\"(]`)

func (f brokenFile) unknownEscape() *diag.Finding {
	backslash, ok := find(unknownEscape, f.Text, f.line)
	if !ok || !strings.HasPrefix(f.code[backslash.start:], inString) || f.offset-backslash.start > len(`\.`) {
		return nil
	}
	const hint = `write \\ for a backslash, or put the text in #"..."#, which has no escapes`
	return f.finding(backslash.start, "this backslash starts no escape that CUE knows", hint)
}

var (
	loneName = regexp.MustCompile(`(?:^|[{,])\s*([A-Za-z_]\w*)[ \t]+$`)
	valueEnd = regexp.MustCompile(`([\w\x00}\])])[ \t]+$`)
	keywords = []string{"if", "for", "let", "package", "import"}
)

func (f brokenFile) wrongSeparator() *diag.Finding {
	before := span{f.line.start, f.offset}
	next := f.code[f.offset:f.line.end]
	if strings.HasPrefix(next, ";") {
		return f.replacement(span{f.offset, f.offset + 1}, ",", "CUE has no semicolons",
			"write a comma, or end the line")
	}
	if !valueStarts.MatchString(next) {
		return nil
	}
	if name, ok := find(loneName, f.code, before); ok && !slices.Contains(keywords, f.text(name)) {
		return f.finding(name.start, "a colon is missing after this name", "write `name: value`")
	}
	if last, ok := find(valueEnd, f.code, before); ok && !strings.Contains(f.text(before), `\(`) {
		return f.finding(last.end, "a comma is missing here",
			"on one line, commas stand between fields and between items")
	}
	return nil
}

var (
	valueStarts = regexp.MustCompile(`^[\w\x00{\[]`)
	lastLabel   = regexp.MustCompile(`([\w\x00]+):[\s\x01]*$`)
)

func (f brokenFile) missingValue() *diag.Finding {
	label, ok := find(lastLabel, f.code, span{0, f.offset})
	rest := strings.TrimSpace(f.code[f.offset:])
	if !ok || rest != "" && rest[0] != '}' && rest[0] != ',' {
		return nil
	}
	return f.finding(label.start, f.text(label)+" has no value", `give it one, such as "", {} or null, or remove it`)
}
