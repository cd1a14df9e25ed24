// Package terminal shows progress and colour where a person is watching.
package terminal

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"
)

// width returns the width of the terminal behind w, or 0 if there is none.
func width(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" {
		return 0
	}
	columns, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return 0
	}
	return columns
}

// WantsColor reports whether w is a terminal whose user has not set NO_COLOR.
func WantsColor(w io.Writer) bool { return width(w) > 0 && os.Getenv("NO_COLOR") == "" }

// Status is one line that says what a long run is doing. Off a terminal it shows nothing.
type Status struct {
	text    atomic.Value
	stop    chan struct{}
	stopped sync.WaitGroup
}

// NewStatus starts a status line on w. Close it before writing anything else.
func NewStatus(w io.Writer) *Status {
	s := &Status{stop: make(chan struct{})}
	s.Set("starting")
	if columns := width(w); columns > 0 {
		s.stopped.Go(func() { s.draw(w, columns) })
	}
	return s
}

// Set changes the line. It may be called from any goroutine.
func (s *Status) Set(text string) { s.text.Store(text) }

// Close erases the line.
func (s *Status) Close() {
	close(s.stop)
	s.stopped.Wait()
}

func (s *Status) draw(w io.Writer, columns int) {
	const erase = "\r\x1b[K"
	started := time.Now()
	// A quick run shows nothing.
	for wait := 400 * time.Millisecond; ; wait = 100 * time.Millisecond {
		select {
		case <-s.stop:
			fmt.Fprint(w, erase)
			return
		case <-time.After(wait):
			line := fmt.Sprintf("[%4.1fs] %s", time.Since(started).Seconds(), s.text.Load())
			fmt.Fprintf(w, "%s%.*s", erase, columns-1, line)
		}
	}
}
