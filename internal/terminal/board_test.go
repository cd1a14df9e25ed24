package terminal

import (
	"strings"
	"testing"
)

func TestABoardDrawsOverItself(t *testing.T) {
	var screen strings.Builder
	if NewBoard(&screen) != nil {
		t.Error("what is no terminal has a board")
	}

	board := &Board{w: &screen, columns: 8}
	board.Show("one", "a long line")
	board.Show("two")
	board.Show()
	const want = "one\na long \n" + "\x1b[2A\r\x1b[J" + "two\n" + "\x1b[1A\r\x1b[J"
	if screen.String() != want {
		t.Errorf("got %q, want %q", screen.String(), want)
	}
}
