package engine

import (
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
	"text/template/parse"

	"github.com/garboard/garboard/compiler/model"
)

// Source is a file of a chart, or a text passed to tpl.
type Source struct {
	*Parsed
	// Name is the file's path, and Local says that it is the user's.
	Name  string
	Local bool
	// caller is the call of tpl that ran it, if any.
	caller *Call
}

// Parsed is the templates of one text. Any number of runs may share it.
type Parsed struct {
	root    *template
	defines map[string]*template
	// traced notes the line behind each piece of output, and what is printed although it is not set.
	traced     bool
	lineStarts []int
}

// template is the top level of a text, or one of its defines.
type template struct {
	line    int
	isEmpty bool
	// body compiles it on first use, as most of a library chart's helpers never run.
	body func() statement
}

// Site is a call or a printed value in a template.
type Site struct {
	Line, Column int
	// Text is the function's name, or the expression that is printed.
	Text string
	// Keys lead to a printed value from the dot or from a variable; nil if unknown.
	Keys []string
	// AsData marks a value that is printed by toYaml or its like, which can say null.
	AsData bool
	// unordered marks a call whose result goes to a function that takes no notice of a list's order.
	unordered bool
}

// SyntaxError is a template that does not parse.
type SyntaxError struct {
	Line    int
	Message string
}

func (e *SyntaxError) Error() string { return e.Message }

// No chart gives a define this name.
const rootName = "\x00"

// Parse reads a template. A failure is a *SyntaxError.
func Parse(text string, version model.HelmVersion, traced bool) (*Parsed, error) {
	trees := map[string]*parse.Tree{}
	if _, err := parse.New(rootName).Parse(text, "", "", trees, knownFunctions(version)...); err != nil {
		return nil, syntaxError(strings.TrimPrefix(err.Error(), "template: "+rootName+":"))
	}

	p := &Parsed{defines: map[string]*template{}, traced: traced, lineStarts: []int{0}}
	for line := range strings.Lines(text) {
		p.lineStarts = append(p.lineStarts, p.lineStarts[len(p.lineStarts)-1]+len(line))
	}
	for name, tree := range trees {
		p.defines[name] = &template{
			line:    p.site(tree.Root).Line,
			isEmpty: parse.IsEmptyTree(tree.Root),
			body: sync.OnceValue(func() statement {
				return (&compiler{Parsed: p, assigned: map[string]bool{}}).list(tree.Root)
			}),
		}
	}
	p.root = p.defines[rootName]
	delete(p.defines, rootName)
	return p, nil
}

func syntaxError(text string) *SyntaxError {
	number, message, _ := strings.Cut(text, ": ")
	// An action that is never closed is found at the end, but is mended where it starts.
	if before, start, ok := strings.Cut(message, " started at "+rootName+":"); ok {
		number = start
		message = strings.TrimSuffix(before, " in action")
	}
	line, _ := strconv.Atoi(number)
	if message == "unexpected EOF" {
		message = "an if, range, with or define has no {{ end }}"
	}
	return &SyntaxError{Line: line, Message: message}
}

// Defines names the templates that the text defines.
func (p *Parsed) Defines() []string { return slices.Sorted(maps.Keys(p.defines)) }

func (p *Parsed) site(node parse.Node) *Site {
	offset := int(node.Position())
	// The parser puts a.b.c at its second part.
	if field, ok := node.(*parse.FieldNode); ok && len(field.Ident) > 1 {
		offset -= len(field.Ident[0]) + 1
	} else if variable, ok := node.(*parse.VariableNode); ok && len(variable.Ident) > 1 {
		offset -= len(variable.Ident[0])
	}
	line := sort.SearchInts(p.lineStarts, offset+1)
	return &Site{Line: line, Column: offset - p.lineStarts[line-1] + 1}
}
