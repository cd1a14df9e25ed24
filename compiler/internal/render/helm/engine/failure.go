package engine

import (
	"errors"
	"fmt"
)

// Place is a line of one of a chart's files.
type Place struct {
	Source *Source
	Line   int
}

// Failure ends a run. Within the interpreter it travels as a panic.
type Failure struct {
	// Place is the last one in a file that the calls passed, and Outer the first.
	Place
	Outer Place
	// InTpl is set if the failure lies deeper than Place, in a text passed to tpl.
	InTpl bool
	// Expression is what was being evaluated.
	Expression string
	// Cause is in the words of text/template, where that has the same failure.
	Cause error
}

func (f *Failure) Error() string { return f.Cause.Error() }
func (f *Failure) Unwrap() error { return f.Cause }

// FailError is a message of the chart's own, from the template function fail or required.
type FailError struct{ Message string }

func (e *FailError) Error() string { return e.Message }

func (f *frame) failure(format string, arguments ...any) *Failure {
	failure := &Failure{Cause: fmt.Errorf(format, arguments...), InTpl: f.source.caller != nil}
	if f.at != nil {
		failure.Expression = f.at.String()
	}
	for ; f != nil; f = f.caller {
		if f.source.caller != nil {
			continue
		}
		failure.Outer = Place{f.source, f.line}
		if failure.Source == nil {
			failure.Place = failure.Outer
		}
	}
	return failure
}

// check ends the run on an error.
func (f *frame) check(err error) {
	if err != nil {
		panic(f.failure("%w", err))
	}
}

// failCall ends the run on a function's error. That of a template which the function ran has its place already.
func (f *frame) failCall(function string, err error) {
	if inner, ok := errors.AsType[*Failure](err); ok {
		panic(inner)
	}
	panic(f.failure("error calling %s: %w", function, err))
}
