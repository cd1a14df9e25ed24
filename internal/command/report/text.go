package report

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/garboard/garboard/compiler/model"
)

// The terminal's codes for styles of text.
const (
	bold   = "1"
	red    = "1;31"
	yellow = "1;33"
	blue   = "34"
)

func (r Report) text() string {
	var out strings.Builder
	paint := func(code, text string) string {
		if !r.Color {
			return text
		}
		return "\x1b[" + code + "m" + text + "\x1b[0m"
	}
	label := func(name, text string) {
		if text != "" {
			fmt.Fprintf(&out, "  %s %s\n", paint(blue, name), Printable(text))
		}
	}
	excerpt := func(line int, text string) {
		if text != "" {
			fmt.Fprintf(&out, "%s %s\n", paint(blue, fmt.Sprintf("%4d |", line)), Printable(text))
		}
	}

	diagnostics := r.Diagnostics
	if r.SumsUp {
		diagnostics = summedUp(diagnostics)
	}
	for i, d := range diagnostics {
		if i > 0 {
			out.WriteString("\n")
		}
		color := red
		if d.Severity == model.Warning {
			color = yellow
		}
		heading := fmt.Sprintf("%s[%s]", d.Severity, d.Rule)
		fmt.Fprintf(&out, "%s: %s\n", paint(color, heading), paint(bold, Printable(d.Message)))
		label("-->", d.String())
		excerpt(d.Line, d.Excerpt)
		label("on:", clustersLine(d))
		for _, note := range d.Notes {
			label("note:", noteLine(note))
			excerpt(note.Line, note.Excerpt)
		}
		label("hint:", d.Hint)
	}
	return out.String()
}

// Printable keeps users' text from driving a terminal, or from starting a line
// that a CI runner would take for a command.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\n':
			out.WriteString("\n     | ")
		case r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)):
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
