package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/garboard/garboard/internal/suggest"
)

// UnreadableError says why a path that exists is not read.
// Its text follows the name, as in "is a folder".
type UnreadableError string

func (e UnreadableError) Error() string { return string(e) }

// pathError names a file as the user wrote it, never by its place on this machine.
type pathError struct {
	space *Space
	name  string
	err   error
}

func (e *pathError) Unwrap() error { return e.err }

// Hint suggests a name beside one that does not exist.
func (e *pathError) Hint() string {
	if !errors.Is(e.err, fs.ErrNotExist) {
		return ""
	}
	folder := path.Dir(e.name)
	entries, _ := e.space.ReadDir(folder)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	if near, ok := suggest.Closest(path.Base(e.name), names); ok {
		return fmt.Sprintf("did you mean %q?", path.Join(folder, near))
	}
	return ""
}

func (e *pathError) Error() string {
	_, isUnreadable := errors.AsType[UnreadableError](e.err)
	switch {
	case errors.Is(e.err, fs.ErrNotExist):
		return e.name + " does not exist"
	case errors.Is(e.err, ErrOutside), isUnreadable:
		return e.name + " " + e.err.Error()
	}
	return e.name + " cannot be read: " + e.err.Error()
}

func (s *Space) describe(name string, err error) error {
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return &pathError{s, name, err}
}
