package mistake

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
)

// brokenFile is a file that does not parse.
type brokenFile struct {
	Source
	// code is the masked text.
	code string
	// offset is where the parser gave up, and line is the line of code there.
	offset int
	line   span
}

// BehindSyntaxError returns the mistake that made the parser give up at an offset, or nil.
func (s Source) BehindSyntaxError(offset int) *diag.Finding {
	f := brokenFile{Source: s, code: s.masked(), offset: min(offset, len(s.Text))}
	f.line = lineAround(f.code, f.offset)
	// A comment or an unquoted text can hold anything that the later ones look for.
	for _, recognise := range []func() *diag.Finding{
		f.foreignComment, f.curlyQuote, f.bareURL, f.yamlSyntax, f.unquotedLabel, f.equalsSign, f.unquotedValue,
		f.unclosedString, f.unpairedBracket, f.unknownEscape, f.wrongSeparator, f.missingValue,
	} {
		if finding := recognise(); finding != nil {
			return finding
		}
	}
	return nil
}

var (
	hashComment  = regexp.MustCompile(`(?:^|\s)(#+)(?:\s|$|[^\w#\x00]|[\w-]+\s+\w)`)
	blockComment = regexp.MustCompile(`(?:^|\s)(/\*)`)
)

func (f brokenFile) foreignComment() *diag.Finding {
	if hashes, ok := find(hashComment, f.code, f.line); ok {
		return f.hashComment(hashes)
	}
	if opener, ok := find(blockComment, f.code, f.line); ok {
		return f.finding(opener.start, "CUE has no /* */ comments", "start each line of the comment with //")
	}
	return nil
}

func (s Source) hashComment(hashes span) *diag.Finding {
	return s.replacement(hashes, "//", "# does not start a comment in CUE", "write // instead")
}

var (
	documentSeparator = regexp.MustCompile(`^(---)\s*$`)
	listDash          = regexp.MustCompile(`^\s*(-)\s`)
	blockScalar       = regexp.MustCompile(`:\s+([|>][-+]?)\s*$`)
)

func (f brokenFile) yamlSyntax() *diag.Finding {
	// The parser takes the first line for the start of an expression, and may give up only on the second.
	for _, line := range []span{lineAround(f.code, max(f.line.start-1, 0)), f.line} {
		if dashes, ok := find(documentSeparator, f.code, line); ok {
			return f.replacement(dashes, "", "--- separates documents in YAML, but not in CUE", "remove the line")
		}
		if dash, ok := find(listDash, f.code, line); ok {
			return f.dashList(dash.start)
		}
		if bar, ok := find(blockScalar, f.code, line); ok {
			message := f.text(bar) + " starts a text of several lines in YAML, but not in CUE"
			return f.finding(bar.start, message,
				`write """ here, and again on a line after the text, indented as the text is`)
		}
	}
	return nil
}

func (s Source) dashList(dash int) *diag.Finding {
	const hint = `write the items in brackets, with commas: ["a", "b"], or [{name: "a"}, {name: "b"}]`
	return s.finding(dash, `"- " starts an item of a list in YAML, but not in CUE`, hint)
}

var (
	// oddLabel matches a label that starts with a digit, or has a dash, dot or slash.
	oddLabel   = regexp.MustCompile(`(?:^|[{,]|:\s)\s*(\d[\w./-]*|\w+[./-][\w./-]*)[?!]?:(?:$|[\s{\[\x00])`)
	dottedPath = regexp.MustCompile(`^[A-Za-z_]\w*(\.[A-Za-z_]\w*)+$`)
)

func (f brokenFile) unquotedLabel() *diag.Finding {
	label, ok := find(oddLabel, f.code, f.line)
	if !ok {
		return nil
	}
	name := f.text(label)
	quoted := strconv.Quote(name)
	message := fmt.Sprintf("the name %s needs quotes, as it %s", name, whyQuoted(name))
	if dottedPath.MatchString(name) {
		nested := strings.ReplaceAll(name, ".", ": ")
		hint := fmt.Sprintf("write `%s:` for one name, or `%s:` for fields within each other", quoted, nested)
		return f.finding(label.start, message, hint)
	}
	return f.replacement(label, quoted, message, "write "+quoted)
}

func whyQuoted(name string) string {
	i := strings.IndexAny(name, "-./")
	if i < 0 {
		return "starts with a digit"
	}
	return "has a " + map[byte]string{'-': "dash", '.': "dot", '/': "slash"}[name[i]]
}

var (
	// assignment leaves out an alias such as X=name: 1, and a value such as a=b after a label.
	assignment = regexp.MustCompile(
		`(?m)(?:^|[{,])[ \t]*[\w\x00][\w\x00./-]*([ \t]*:?=)(?:[ \t]*\{|[^=~:\n][^:{\n]*(?:$|[{,]))`)
	nestedAssignment = regexp.MustCompile(`:\s+[\w\x00]+(\s+:?=|=)[\s\x00{\[]`)
	aliasSign        = regexp.MustCompile(`^\w+(\s*=)`)
)

// equalsSign looks at the earlier lines too, as the parser takes the name for an alias and reads on.
func (f brokenFile) equalsSign() *diag.Finding {
	sign, ok := find(nestedAssignment, f.code, f.line)
	if !ok {
		sign, ok = find(assignment, f.code, span{0, f.line.end})
	}
	if !ok {
		return nil
	}
	return f.notAColon(sign)
}

// BehindUnusedAlias returns the mistake in a `name = value` at an offset, which is valid as an alias, or nil.
func (s Source) BehindUnusedAlias(offset int) *diag.Finding {
	sign, ok := find(aliasSign, s.Text, span{offset, len(s.Text)})
	if !ok || strings.HasSuffix(s.Text[:offset], "let ") || strings.HasSuffix(s.Text[:offset], "[") {
		return nil
	}
	return s.notAColon(sign)
}

func (s Source) notAColon(sign span) *diag.Finding {
	message := "a field is set with a colon, not with " + strings.TrimSpace(s.text(sign))
	return s.replacement(sign, ":", message, "write `name: value`")
}

var (
	openQuote = regexp.MustCompile(`("|')`)
	// blanksAfterOpener matches what an editor may leave after the quotes that open a text of several lines.
	blanksAfterOpener = regexp.MustCompile(`\S\s*"""([ \t]+)$`)
	// overrun matches a string that has taken the next one's opening quote for its end.
	overrun = regexp.MustCompile(`(?:^|[^\x00])(\x00+)[\w./*-]`)
)

func (f brokenFile) unclosedString() *diag.Finding {
	quote, ok := find(openQuote, f.code, f.line)
	if !ok {
		return nil
	}
	if strings.HasSuffix(f.Text[:quote.end], `"""`) && strings.HasPrefix(f.Text[quote.end:], "\n") {
		return f.finding(quote.end-len(`"""`), `this """ is never closed`, `add """ on a line after the text`)
	}
	if blanks, ok := find(blanksAfterOpener, f.Text, f.line); ok {
		return f.replacement(blanks, "", `nothing may follow an opening """ on its line, not even a space`, "remove it")
	}
	first, _ := find(overrun, f.code, span{f.line.start, quote.start})
	opener := cmp.Or(first, quote)
	mark := f.Text[opener.start : opener.start+1]
	return f.finding(opener.start, "this "+mark+" has no partner on its line", "put a "+mark+" at each end of the text")
}
