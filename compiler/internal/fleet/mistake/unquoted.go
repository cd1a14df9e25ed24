package mistake

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue/parser"

	"github.com/garboard/garboard/compiler/internal/diag"
)

func (s Source) unquotedText(text span) *diag.Finding {
	if s.mayBeSecret(text) {
		return s.finding(text.start, "this text needs quotes", `put a " at each end of it`)
	}
	quoted := strconv.Quote(s.text(text))
	return s.replacement(text, quoted, "the text "+s.text(text)+" needs quotes", "write "+quoted)
}

var (
	schemes = []string{"http", "https", "oci", "ssh", "git", "file", "s3"}
	// urlStart matches a scheme whose // has become a comment.
	urlStart = regexp.MustCompile(`\b(` + strings.Join(schemes, "|") + `):\x01`)
	wholeURL = regexp.MustCompile(`^([^\s,}\]"]+)`)
)

// bareURL looks at the earlier lines too, as the parser takes the next field for the scheme's value.
func (f brokenFile) bareURL() *diag.Finding {
	scheme, ok := find(urlStart, f.code, span{0, f.line.end})
	if !ok || strings.ContainsAny(f.code[lineAround(f.code, scheme.start).start:scheme.start], `"#`) {
		return nil
	}
	return f.unquotedURL(scheme.start)
}

func (s Source) unquotedURL(start int) *diag.Finding {
	url, _ := find(wholeURL, s.Text, span{start, len(s.Text)})
	return s.unquotedText(url)
}

var (
	valueStart = regexp.MustCompile(`:\s+|\[\s*|,\s*`)
	// plainText matches a value up to its end, if it has nothing of CUE's own syntax in it.
	plainText = regexp.MustCompile(
		`^([\w/.~$-](?:[\w/.~$@%=+'!? -]|:\S)*?[\w/.%=!?]|[/~])\s*(?:$|[,}\]\x01])`)
	leadingZero = regexp.MustCompile(`^0\d+$`)
)

func (f brokenFile) unquotedValue() *diag.Finding {
	for _, start := range valueStart.FindAllStringIndex(f.code[f.line.start:f.line.end], -1) {
		value, ok := find(plainText, f.code, span{f.line.start + start[1], f.line.end})
		if !ok || value.start > f.offset || leadingZero.MatchString(f.text(value)) {
			continue
		}
		if _, err := parser.ParseExpr(f.Name, f.text(value)); err != nil {
			return f.unquotedText(value)
		}
	}
	return nil
}

// Word is the unbroken text around a name that CUE cannot resolve, such as cert-manager around manager.
type Word struct {
	source Source
	span
}

var (
	wordStart  = regexp.MustCompile(`((?:[\w#$./@-]|:\w)*:?)$`)
	wordEnd    = regexp.MustCompile(`^((?:[\w#$./@-]|:\w)*)`)
	identifier = regexp.MustCompile(`^[\w#$]*`)
)

// WordAt returns the word that holds an offset.
func (s Source) WordAt(offset int) Word {
	line := lineAround(s.Text, offset)
	before, _ := find(wordStart, s.Text, span{line.start, offset})
	after, _ := find(wordEnd, s.Text, span{offset, line.end})
	// A colon is part of a value such as nginx:latest, but not if it ends the value's only label.
	if colon := strings.IndexByte(s.text(before), ':'); colon >= 0 && !strings.HasSuffix(s.Text[:before.start], ": ") {
		before.start += colon + 1
	}
	return Word{s, span{before.start, after.end}}
}

func (w Word) String() string { return w.source.text(w.span) }

// Offset returns where the word starts.
func (w Word) Offset() int { return w.start }

// Head returns the name that the word starts with, and whether a selector follows that.
func (w Word) Head() (name string, selects bool) {
	text := w.String()
	name = identifier.FindString(text)
	return name, strings.HasPrefix(text[len(name):], ".") || strings.HasPrefix(w.source.Text[w.start+len(name):], "[")
}

var keywordsOfOthers = map[string]string{
	"yes": "true", "on": "true", "True": "true", "no": "false", "off": "false", "False": "false",
	"None": "null", "nil": "null",
}

// AsText returns the mistake in a word that is not meant as a reference.
func (w Word) AsText() *diag.Finding {
	s := w.source
	text := w.String()
	isCall := strings.HasPrefix(s.Text[w.end:], "(")
	switch head, selects := w.Head(); {
	case strings.HasPrefix(text, "#"):
		return s.hashComment(span{w.start, w.start + 1})
	case isCall && selects:
		hint := fmt.Sprintf("if it is a package, add `import %q` after the package clause", head)
		return s.finding(w.start, "nothing named "+head+" is declared here", hint)
	case isCall:
		return nil
	case keywordsOfOthers[text] != "":
		keyword := keywordsOfOthers[text]
		hint := fmt.Sprintf("write %s, or %q if it is text", keyword, text)
		return s.replacement(w.span, keyword, text+" is not a value in CUE", hint)
	}
	return s.unquotedText(w.span)
}

// AsReference returns the mistake in a reference whose dash or slash CUE takes for arithmetic, or nil.
func (w Word) AsReference() *diag.Finding {
	text := w.String()
	if !strings.ContainsAny(text, "-/") {
		return nil
	}
	steps := strings.Split(text, ".")
	// A label's key, such as kubernetes.io/os, has dots of its own.
	isLabels := func(step string) bool { return step == "labels" || step == "annotations" }
	if i := slices.IndexFunc(steps, isLabels); i >= 0 && i < len(steps)-1 {
		steps = append(steps[:i+1], strings.Join(steps[i+1:], "."))
	}
	var first string
	for i, step := range steps {
		if strings.ContainsAny(step, "-/") {
			first = cmp.Or(first, step)
			steps[i] = strconv.Quote(step)
		}
	}
	mended := strings.Join(steps, ".")
	message := fmt.Sprintf("the name %s needs quotes, as it %s", first, whyQuoted(first))
	return w.source.replacement(w.span, mended, message, "write "+mended)
}
