package rewrite

import (
	"bytes"
	"strconv"
	"strings"
)

// A mark is markStart, a kind, a number and markEnd. YAML can hold neither character.
const (
	markStart = "\x00\x01"
	markEnd   = "\x02"
	// textMark and actionMark give the line of what follows. blockMark stands for one of Blocks.
	textMark   = 't'
	actionMark = 'a'
	blockMark  = 'b'
)

func mark(kind byte, number int) string {
	return markStart + string(kind) + strconv.Itoa(number) + markEnd
}

// BlockMark stands for one of a template's Blocks in its output, until Expand.
func BlockMark(index int) string { return mark(blockMark, index) }

// Expanded is the true output of a template.
type Expanded struct {
	Text []byte
	// lines holds the template's line for each line of Text that is not blank.
	lines []int32
}

// Line returns the template's line that printed a line of Text, or 0 if it was not Traced.
func (e *Expanded) Line(printed int) int {
	for i := min(printed, len(e.lines)) - 1; i >= 0; i-- {
		if e.lines[i] != 0 {
			return int(e.lines[i])
		}
	}
	return 0
}

// Expand replaces the marks in the template's output.
func (t *Template) Expand(output string) *Expanded {
	expanded := &Expanded{lines: []int32{0}}
	pieces := strings.Split(output, markStart)
	expanded.add(pieces[0], 0, false)
	line, isText := 0, false
	for _, piece := range pieces[1:] {
		label, text, _ := strings.Cut(piece, markEnd)
		number, err := strconv.Atoi(label[min(1, len(label)):])
		switch {
		case err != nil || number < 0:
			text = markStart + piece
		case label[0] != blockMark:
			line = number
			isText = label[0] == textMark
		case number < len(t.Blocks):
			text = t.Blocks[number] + text
		}
		line = expanded.add(text, line, isText)
	}
	return expanded
}

// add appends text that begins on a line of the template, and returns the line on which it ends.
func (e *Expanded) add(text string, line int, isText bool) int {
	start := len(e.Text)
	e.Text = append(e.Text, text...)
	for part := range bytes.Lines(e.Text[start:]) {
		if last := len(e.lines) - 1; e.lines[last] == 0 && len(bytes.TrimSpace(part)) > 0 {
			e.lines[last] = int32(line)
		}
		if part[len(part)-1] == '\n' {
			e.lines = append(e.lines, 0)
			if isText {
				line++
			}
		}
	}
	return line
}
