package engine

import (
	"encoding/binary"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/memo"
)

// noValue is what text/template prints for a value that is not set. Helm deletes it wherever it stands.
const noValue = "<no value>"

func withoutNoValue(text string) string { return strings.ReplaceAll(text, noValue, "") }

// Output is what a file printed. Renders share it.
type Output struct {
	Text []byte
	// Digest covers the text and the lines that printed it.
	Digest model.Digest
	// lines holds the template's line for each line of Text that is not blank.
	lines []int32
}

// Line returns the template's line that printed a line of Text, or 0 if it was not traced.
func (o *Output) Line(printed int) int {
	for i := min(printed, len(o.lines)) - 1; i >= 0; i-- {
		if o.lines[i] != 0 {
			return int(o.lines[i])
		}
	}
	return 0
}

// printer collects a template's text.
type printer struct {
	text  strings.Builder
	spans []span
}

// span says which line of the file printed the text from an offset on.
type span struct {
	offset, line int
	// isText is set for the file's own text, whose lines advance with the output's.
	isText bool
}

// mark begins a span, if the frame is that of a traced file.
func (f *frame) mark(isText bool) {
	if f.depth == 1 && f.source.traced {
		f.out.spans = append(f.out.spans, span{f.out.text.Len(), f.line, isText})
	}
}

func (p *printer) output() *Output {
	text, lines := []byte(withoutNoValue(p.text.String())), p.lines()
	encodedLines, _ := binary.Append(nil, binary.LittleEndian, lines)
	return &Output{Text: text, Digest: memo.Key(text, encodedLines), lines: lines}
}

func (p *printer) lines() []int32 {
	lines := []int32{0}
	for i, span := range p.spans {
		end := p.text.Len()
		if i+1 < len(p.spans) {
			end = p.spans[i+1].offset
		}
		for part := range strings.Lines(withoutNoValue(p.text.String()[span.offset:end])) {
			if last := len(lines) - 1; lines[last] == 0 && strings.TrimSpace(part) != "" {
				lines[last] = int32(span.line)
			}
			if strings.HasSuffix(part, "\n") {
				lines = append(lines, 0)
				if span.isText {
					span.line++
				}
			}
		}
	}
	return lines
}
