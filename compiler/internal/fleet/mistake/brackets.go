package mistake

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
)

const (
	openers = "{[("
	closers = "}])"
)

// bracket is an opener or a closer.
type bracket struct {
	offset int
	// kind is its index in openers or closers.
	kind int
	// indent is that of its line.
	indent     int
	startsLine bool
}

// pairing matches a file's brackets. Counting shows only that one is missing; the indentation shows which.
type pairing struct {
	open []*bracket
	// left holds the openers whose indented block has ended without a closer.
	left []*bracket
	// early is the first closer that is indented deeper than its opener.
	early *bracket
}

func (f brokenFile) unpairedBracket() *diag.Finding {
	var p pairing
	offset := 0
	for line := range strings.Lines(f.code) {
		content := strings.TrimLeft(line, " \t")
		margin := len(line) - len(content)
		indent := len(strings.ReplaceAll(line[:margin], "\t", "    "))
		if strings.Trim(content, "\n"+inComment) != "" {
			p.startLine(indent)
		}
		for i := range len(line) {
			if kind := strings.IndexByte(openers, line[i]); kind >= 0 {
				p.open = append(p.open, &bracket{offset + i, kind, indent, i == margin})
			} else if kind := strings.IndexByte(closers, line[i]); kind >= 0 {
				if closer := (&bracket{offset + i, kind, indent, i == margin}); !p.close(closer) {
					return f.misfit(p, closer)
				}
			}
		}
		offset += len(line)
	}
	if len(p.open) == 0 {
		return nil
	}
	return f.unclosed(p.unclosed())
}

func (p *pairing) innermost() *bracket { return p.open[len(p.open)-1] }

func (p *pairing) startLine(indent int) {
	if len(p.open) > 0 && indent <= p.innermost().indent && !slices.Contains(p.left, p.innermost()) {
		p.left = append(p.left, p.innermost())
	}
}

// close pairs a closer with the innermost opener, and reports whether they fit.
func (p *pairing) close(closer *bracket) bool {
	if len(p.open) == 0 || p.innermost().kind != closer.kind {
		return false
	}
	opener := p.innermost()
	p.open = p.open[:len(p.open)-1]
	if closer.indent == opener.indent {
		p.left = slices.DeleteFunc(p.left, func(each *bracket) bool { return each == opener })
	} else if closer.startsLine && closer.indent > opener.indent {
		p.early = cmp.Or(p.early, closer)
	}
	return true
}

// unclosed returns the opener that most likely lacks its closer.
func (p *pairing) unclosed() *bracket {
	for _, opener := range p.left {
		if opener.kind == p.innermost().kind {
			return opener
		}
	}
	return p.innermost()
}

// misfit explains a closer that the innermost opener does not take.
func (f brokenFile) misfit(p pairing, closer *bracket) *diag.Finding {
	closesAnOuter := slices.ContainsFunc(p.open, func(opener *bracket) bool { return opener.kind == closer.kind })
	if closesAnOuter {
		return f.unclosed(p.unclosed())
	}
	if len(p.open) == 0 {
		closer = cmp.Or(p.early, closer)
	} else if f.lacksCloser(p.innermost().kind) {
		return f.unclosed(p.innermost())
	}
	message := fmt.Sprintf("this %c closes nothing", closers[closer.kind])
	hint := fmt.Sprintf("remove it, or add the %c that it is meant to close", openers[closer.kind])
	return f.finding(closer.offset, message, hint)
}

func (f brokenFile) lacksCloser(kind int) bool {
	return strings.Count(f.code, openers[kind:kind+1]) > strings.Count(f.code, closers[kind:kind+1])
}

func (f brokenFile) unclosed(opener *bracket) *diag.Finding {
	message := fmt.Sprintf("this %c is never closed", openers[opener.kind])
	return f.finding(opener.offset, message, fmt.Sprintf("add a %c where it should end", closers[opener.kind]))
}
