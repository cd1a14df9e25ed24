package runbook

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/garboard/garboard/internal/shell"
)

// library holds the functions that scripts call, each before those that use it.
//
//go:embed library.sh
var library string

// script builds a POSIX shell script.
type script struct {
	header, body strings.Builder
	// settings come before the steps. One that nothing reads is left out.
	settings []definition
	depth    int
	steps    int
	// needed holds the words of the code so far, which include the names that it calls and reads.
	needed map[string]bool
}

type definition struct{ name, code string }

// declare adds the code that sets a variable.
func (s *script) declare(variable, code string) {
	s.settings = append(s.settings, definition{"$" + variable, code})
}

// describe adds a line to the comment at the top.
func (s *script) describe(format string, args ...any) {
	s.header.WriteString(commentLine(fmt.Sprintf(format, args...)))
}

func (s *script) comment(format string, args ...any) {
	s.body.WriteString(strings.Repeat("\t", s.depth) + commentLine(fmt.Sprintf(format, args...)))
}

func commentLine(text string) string { return strings.TrimRight("# "+shell.OneLine(text), " ") + "\n" }

// code adds a line. The caller quotes its arguments.
func (s *script) code(format string, args ...any) {
	line := fmt.Sprintf(format, args...)
	s.recordNames(line)
	s.line(line)
}

func (s *script) line(text string) { s.body.WriteString(strings.Repeat("\t", s.depth) + text + "\n") }

// call adds a call of a function that takes a context, given as a shell word, and then plain text.
func (s *script) call(function, context string, args ...string) {
	s.recordNames(function + " " + context)
	s.line(function + " " + context + " " + shell.Join(args...))
}

func (s *script) say(format string, args ...any) {
	s.recordNames("say")
	s.line("say " + shell.Quote(shell.OneLine(fmt.Sprintf(format, args...))))
}

// step starts a numbered step, which the script announces.
func (s *script) step(format string, args ...any) {
	s.steps++
	if !strings.HasSuffix(s.body.String(), "then\n") {
		s.body.WriteString("\n")
	}
	s.say("== %d. %s", s.steps, fmt.Sprintf(format, args...))
}

// indented adds a branch of an if, which the shell does not let be empty.
func (s *script) indented(write func()) {
	s.depth++
	start := s.body.Len()
	write()
	if s.body.Len() == start {
		s.code(":")
	}
	s.depth--
}

// retry adds a command that is run until it succeeds, with input as a here-document unless that is empty.
func (s *script) retry(command, input string) {
	if input == "" {
		s.code("until %s; do again; done", command)
		return
	}
	end := "MANIFESTS"
	for strings.Contains(input, end) {
		end += "_END"
	}
	s.code("until %s <<'%s'; do again; done", command, end)
	s.body.WriteString(input + end + "\n")
}

// recordNames records what code may call, as "name", and read, as "$name".
func (s *script) recordNames(code string) {
	if s.needed == nil {
		s.needed = map[string]bool{}
	}
	isSeparator := func(r rune) bool { return r != '$' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for line := range strings.Lines(code) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		for word := range strings.FieldsFuncSeq(line, isSeparator) {
			s.needed[word] = true
		}
	}
}

// used returns the code of the definitions that the script needs, directly or through a later one.
func (s *script) used(definitions []definition) []string {
	var kept []string
	for _, each := range slices.Backward(definitions) {
		if s.needed[each.name] {
			s.recordNames(each.code)
			kept = append(kept, each.code)
		}
	}
	slices.Reverse(kept)
	return kept
}

// libraryFunctions splits the library at its blank lines. Each part is one function, perhaps after a comment.
func libraryFunctions() []definition {
	var functions []definition
	text := strings.TrimSpace(strings.ReplaceAll(library, "\r", ""))
	for code := range strings.SplitSeq(text, "\n\n") {
		head, _, _ := strings.Cut(code, "() {")
		name := head[strings.LastIndex(head, "\n")+1:]
		functions = append(functions, definition{name, code})
	}
	return functions
}

func (s *script) String() string {
	// Settings call functions, and functions read settings, so the settings are resolved before and after them.
	s.used(s.settings)
	functions := strings.Join(s.used(libraryFunctions()), "\n\n")
	settings := strings.Join(s.used(s.settings), "\n")

	top := "#!/bin/sh\n" + s.header.String() + "set -eu"
	return strings.Join([]string{top, functions, settings, s.body.String()}, "\n\n")
}
