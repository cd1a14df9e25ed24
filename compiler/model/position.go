// Package model holds the plain data that the compiler returns: objects,
// Applications, diagnostics, and the places that they came from.
//
// Values of these types are shared between clusters and goroutines. Treat them
// as read-only.
package model

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Position is a place in one of the user's files. File uses slashes and is
// relative to the fleet's root. Line and Column count from 1; 0 is unknown.
type Position struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

// Or returns p, or fallback when p names no file.
func (p Position) Or(fallback Position) Position {
	if p.File == "" {
		return fallback
	}
	return p
}

func (p Position) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Path leads to a field inside a document. A list index is written in decimal.
type Path []string

var plainKey = regexp.MustCompile(`^[A-Za-z_$][\w$-]*$`)

// String writes the path as in `spec.ports[0]` or `labels."example.com/team"`.
func (p Path) String() string {
	var text strings.Builder
	for i, step := range p {
		if _, err := strconv.ParseUint(step, 10, 32); err == nil && i > 0 {
			text.WriteString("[" + step + "]")
			continue
		}
		if i > 0 {
			text.WriteByte('.')
		}
		if !plainKey.MatchString(step) {
			step = strconv.Quote(step)
		}
		text.WriteString(step)
	}
	return text.String()
}

// Origin is where a document, or a part of one, was written.
type Origin struct {
	// Position is the start of it. For remote content, this is the line that
	// names the chart or URL.
	Position
	// Via names the remote template or URL that produced it, if any.
	Via string
	// ViaLine is where the document starts, if Via is a file. A remote template is not traced, so it has none.
	ViaLine int
	// Locate finds a field, or the nearest parent that exists. It may be nil,
	// and it may read or evaluate a file, so call it only to report something.
	Locate func(Path) Position `json:"-"`
}

// At returns the best position known for a field.
func (o Origin) At(path ...string) Position {
	if o.Locate == nil {
		return o.Position
	}
	return o.Locate(path).Or(o.Position)
}
