package terminal

import (
	"fmt"
	"io"
	"strings"
)

// Board is a few lines at the bottom of a terminal, which are drawn over at each update.
type Board struct {
	w              io.Writer
	columns, drawn int
}

// NewBoard returns nil if w is not a terminal.
func NewBoard(w io.Writer) *Board {
	columns := width(w)
	if columns == 0 {
		return nil
	}
	return &Board{w: w, columns: columns}
}

// Show replaces the lines. With none it erases the board, so that something else can be written.
func (b *Board) Show(lines ...string) {
	// The cursor cannot go back to a line that has scrolled away, or count one that has wrapped.
	const most = 20
	if len(lines) > most {
		lines = append(lines[:most-1:most-1], fmt.Sprintf("  and %d more", len(lines)-most+1))
	}

	var text strings.Builder
	if b.drawn > 0 {
		fmt.Fprintf(&text, "\x1b[%dA\r\x1b[J", b.drawn)
	}
	for _, line := range lines {
		fmt.Fprintf(&text, "%.*s\n", b.columns-1, line)
	}
	fmt.Fprint(b.w, text.String())
	b.drawn = len(lines)
}
