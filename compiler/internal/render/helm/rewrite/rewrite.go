// Package rewrite turns a Helm template into one that prints the same text but
// reports to a probe as it runs. Helm 3 cannot replace a template function, so
// each template begins by fetching a probe.Frame through `lookup`, and calls
// that frame's methods where it used to call a random or unbounded function.
package rewrite

import (
	"fmt"
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/garboard/garboard/compiler/model"
)

// A rewritten template calls `lookup` with ProbeAPI as the API version and its
// own ID as the name, and finds its frame under FrameKey.
const (
	ProbeAPI = "probe.garboard.internal"
	FrameKey = "frame"
)

// Frame is the variable that holds the frame.
const Frame = "$_garboard"

// Mode says how much a rewritten template reports.
type Mode int

const (
	// Inline is for a string passed to tpl.
	Inline Mode = iota
	// File also keeps long runs of text out of the template and its output.
	File
	// Traced also marks the line behind each piece of output, and reports what is printed.
	Traced
)

// Template is a rewritten template. It is never changed.
type Template struct {
	Text []byte
	// Version is the Helm that it is to behave as.
	Version model.HelmVersion
	// Sites and Blocks are what Text refers to by index.
	Sites  []Site
	Blocks []string
	// Defines names the templates that it defines.
	Defines []string
	// lines holds the original line for each line of Text.
	lines []int32
}

// Site is a call or a printed value in the original template.
type Site struct {
	Line, Column int
	// Text is the function's name, or the expression that is printed.
	Text string
	// Keys lead to a printed value from the dot or from a variable; nil if unknown.
	Keys []string
	// AsData marks a value that is printed by toYaml or its like, which can say null.
	AsData bool
}

// SyntaxError is a template that does not parse.
type SyntaxError struct {
	Line    int
	Message string
}

func (e *SyntaxError) Error() string { return e.Message }

// Line returns the original line for a line of Text.
func (t *Template) Line(rewritten int) int {
	return int(t.lines[min(max(rewritten, 1), len(t.lines))-1])
}

// New rewrites a template. A failure is a *SyntaxError.
func New(id, text string, mode Mode, version model.HelmVersion) (*Template, error) {
	// No chart gives a define this name.
	const rootName = "\x00"
	trees := map[string]*parse.Tree{}
	root := parse.New(rootName)
	root.Mode = parse.SkipFuncCheck
	if _, err := root.Parse(text, "", "", trees); err != nil {
		return nil, syntaxError(strings.TrimPrefix(err.Error(), "template: "+rootName+":"), rootName)
	}

	p := &printer{Template: &Template{Version: version, lines: []int32{1}}, id: id, mode: mode, lineStarts: []int{0}}
	for line := range strings.Lines(text) {
		p.lineStarts = append(p.lineStarts, p.lineStarts[len(p.lineStarts)-1]+len(line))
	}
	for _, name := range slices.Sorted(maps.Keys(trees)) {
		body := trees[name].Root
		if name == rootName {
			p.tree(body, true)
			continue
		}
		p.Defines = append(p.Defines, name)
		p.action(body, "define "+strconv.Quote(name))
		p.tree(body, false)
		p.write("{{end}}")
	}
	return p.Template, nil
}

func syntaxError(text, name string) *SyntaxError {
	number, message, _ := strings.Cut(text, ": ")
	// An action that is never closed is found at the end, but is mended where it starts.
	if before, start, ok := strings.Cut(message, " started at "+name+":"); ok {
		number = start
		message = strings.TrimSuffix(before, " in action")
	}
	line, _ := strconv.Atoi(number)
	if message == "unexpected EOF" {
		message = "an if, range, with or define has no {{ end }}"
	}
	return &SyntaxError{Line: line, Message: message}
}

// printer writes a parsed template back as text.
type printer struct {
	*Template
	id         string
	mode       Mode
	lineStarts []int

	// isFile is set in a file's top level, and repeated where text may be printed many times.
	isFile, repeated bool
	// assigned holds the variables that only assignments and printing have touched so far.
	assigned map[string]bool
}

func (p *printer) position(node parse.Node) (line, column int) {
	offset := int(node.Position())
	// The parser puts a.b.c at its second part.
	if field, ok := node.(*parse.FieldNode); ok && len(field.Ident) > 1 {
		offset -= len(field.Ident[0]) + 1
	} else if variable, ok := node.(*parse.VariableNode); ok && len(variable.Ident) > 1 {
		offset -= len(variable.Ident[0])
	}
	line = sort.SearchInts(p.lineStarts, offset+1)
	return line, offset - p.lineStarts[line-1] + 1
}

func (p *printer) site(node parse.Node, site Site) int {
	site.Line, site.Column = p.position(node)
	p.Sites = append(p.Sites, site)
	return len(p.Sites) - 1
}

func (p *printer) write(text string) {
	p.Text = append(p.Text, text...)
	for range strings.Count(text, "\n") {
		p.lines = append(p.lines, p.lines[len(p.lines)-1])
	}
}

// action writes {{body}} on a line that maps back to the node's.
func (p *printer) action(node parse.Node, body string) {
	p.write("{{")
	if line, _ := p.position(node); int32(line) != p.lines[len(p.lines)-1] {
		p.write("\n")
		p.lines[len(p.lines)-1] = int32(line)
	}
	p.write(body + "}}")
}

// method returns a call of one of the frame's methods.
func method(name string, arguments ...any) string {
	call := Frame + "." + name
	for _, argument := range arguments {
		call += fmt.Sprintf(" %v", argument)
	}
	return call
}
