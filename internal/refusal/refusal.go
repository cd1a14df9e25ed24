// Package refusal marks the errors for which the input is at fault, not the machine or the network.
package refusal

import (
	"errors"
	"fmt"
)

// Error ends a command with exit status 1. Any other error gives 2: wrong usage, or the environment failed.
type Error struct {
	Cause error
	// Hint says what to do about it. It may be empty.
	Hint string
}

func (e *Error) Error() string {
	if e.Hint == "" {
		return e.Cause.Error()
	}
	return e.Cause.Error() + "; " + e.Hint
}

func (e *Error) Unwrap() error { return e.Cause }

// New returns a refusal with a message and a hint.
func New(message, hint string) error {
	return &Error{Cause: errors.New(message), Hint: hint}
}

// Errorf returns a refusal without a hint. As with fmt.Errorf, %w wraps a cause.
func Errorf(format string, args ...any) error {
	return &Error{Cause: fmt.Errorf(format, args...)}
}

// Is reports whether err is a refusal or wraps one.
func Is(err error) bool {
	_, refused := errors.AsType[*Error](err)
	return refused
}
