package edit

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/model"
)

// The text that these methods take is in the file's own language. Its later
// lines are written as if the first began at the margin, and are indented to fit.

// Replace gives the node another value.
func (n *Node) Replace(value string) model.Edit {
	d := n.document
	value = indent(value, d.indentation(n.start))
	switch {
	case n.isField() && n.value.start == n.value.end:
		value = " " + value
	case n.isField() && !d.isCUE && d.startsLine(n.value.start):
		// A list may stand at its key's own indentation, where another value may not.
		return d.edit(span{n.label.end, n.value.end}, ": "+value)
	}
	return d.edit(n.value, value)
}

// ReplaceString gives the node a string as its value, in the quotes that it has if they will do.
func (n *Node) ReplaceString(value string) model.Edit {
	return n.Replace(n.document.stringLike(n.Text(), value))
}

// Enclose puts text on both sides of the value, in place of as many bytes at each end as width says.
func (n *Node) Enclose(opening, closing string, width int) []model.Edit {
	return []model.Edit{
		n.document.edit(span{n.value.start, n.value.start + width}, opening),
		n.document.edit(span{n.value.end - width, n.value.end}, closing),
	}
}

// Rename gives a field another label.
func (n *Node) Rename(name string) model.Edit {
	d := n.document
	written := d.content[n.label.start:n.label.end]
	if d.isCUE && !strings.HasPrefix(written, `"`) {
		return d.edit(n.label, d.label(name))
	}
	return d.edit(n.label, d.stringLike(written, name))
}

// Append adds an item at the end of a list.
func (n *Node) Append(item string) (model.Edit, error) {
	if n.kind != list {
		return model.Edit{}, n.isNot("a list")
	}
	if n.isEnclosed {
		return n.addEnclosed(item), nil
	}
	return n.addLine("- " + indent(item, "  ")), nil
}

// Add adds a field at the end of a mapping. A YAML value that starts with a newline goes below its label.
func (n *Node) Add(name, value string) (model.Edit, error) {
	d := n.document
	field := d.label(name) + ": " + value
	if strings.HasPrefix(value, "\n") {
		field = d.label(name) + ":" + indent(value, "  ")
	}
	switch {
	case n.kind != mapping:
		return model.Edit{}, n.isNot("a struct")
	case d.isCUE && n.parent != nil && strings.Contains(field, "\n") && !strings.Contains(n.Text(), "\n"):
		return n.unfoldWith(field), nil
	case n.isEnclosed:
		return n.addEnclosed(field), nil
	case !d.isCUE:
		return n.addLine(field), nil
	case n.parent == nil:
		return d.addAtEnd(field), nil
	}
	// The short form `a: b: 1` needs braces for a second field.
	return d.edit(n.value, "{"+n.Text()+", "+indent(field, d.indentation(n.start))+"}"), nil
}

// Remove takes a field or an item out, with its line if it has one to itself. Comments on other lines stay.
func (n *Node) Remove() model.Edit {
	d := n.document
	parent := n.parent
	if parent != nil && parent.parent != nil && !parent.isEnclosed && len(parent.children) == 1 {
		return parent.removeOnlyChild()
	}
	start := n.start
	if parent != nil && parent.kind == list && !parent.isEnclosed {
		start = strings.LastIndexByte(d.content[:start], '-')
	}
	end := d.skip(n.value.end, " \t,")
	// JSON allows no comma after the last entry.
	takesComma := d.isJSON() && parent != nil && parent.children[0] != n && parent.last() == n
	switch {
	case d.startsLine(start) && d.endsLine(end) && !takesComma:
		return d.edit(span{d.lineStart(start), d.nextLine(end)}, "")
	case parent == nil:
		return d.edit(n.value, "")
	}

	i := slices.Index(parent.children, n)
	isBlockYAML := !d.isCUE && !parent.isEnclosed
	switch {
	case i+1 < len(parent.children) && isBlockYAML:
		// What follows the dash moves up to it.
		return d.edit(span{start, d.skip(d.nextLine(end), " ")}, "")
	case takesComma || i > 0 && !d.startsLine(start) && parent.last() == n:
		return d.edit(span{parent.children[i-1].value.end, n.value.end}, "")
	}
	return d.edit(span{start, end}, "")
}

// removeOnlyChild empties a collection that has no brackets, and so cannot be left with nothing in it.
func (n *Node) removeOnlyChild() model.Edit {
	switch {
	case n.document.isCUE:
		return n.Remove()
	case n.kind == list:
		return n.Replace("[]")
	}
	return n.Replace("{}")
}

// addEnclosed adds an entry between brackets, on a line of its own if the closing bracket has one.
func (n *Node) addEnclosed(entry string) model.Edit {
	d := n.document
	closing := n.value.end - 1
	margin := d.indentation(closing)
	if len(n.children) == 0 && !d.startsLine(closing) {
		return d.edit(span{closing, closing}, indent(entry, margin))
	}

	margin += d.step()
	isSeparated := true
	var last *Node
	if len(n.children) > 0 {
		last = n.last()
		isSeparated = strings.HasPrefix(d.content[d.skip(last.value.end, " \t"):], ",")
		if d.startsLine(last.start) {
			margin = d.indentation(last.start)
		}
	}
	if !d.startsLine(closing) {
		return d.edit(span{last.value.end, last.value.end}, ", "+indent(entry, d.indentation(last.start)))
	}

	line := margin + indent(entry, margin)
	at := d.lineStart(closing)
	switch {
	case d.isCUE && n.kind == mapping:
		return d.edit(span{at, at}, line+"\n")
	case isSeparated:
		return d.edit(span{at, at}, line+",\n")
	}
	return d.edit(span{last.value.end, at}, ","+d.content[last.value.end:at]+line+"\n")
}

// unfoldWith spreads a CUE struct of one line over several, to make room for a field that has several.
func (n *Node) unfoldWith(field string) model.Edit {
	var lines string
	for _, child := range n.children {
		lines += "\n" + n.document.content[child.start:child.value.end]
	}
	return n.Replace("{" + indent(lines+"\n"+field, "\t") + "\n}")
}

// addLine adds an entry to a YAML block, in the column of its first.
func (n *Node) addLine(entry string) model.Edit {
	d := n.document
	_, column := d.place(n.value.start)
	margin := strings.Repeat(" ", column-1)
	end := d.lineEnd(n.value.end)
	return d.edit(span{end, end}, "\n"+margin+indent(entry, margin))
}

func (d *Document) addAtEnd(declaration string) model.Edit {
	end := len(d.content)
	separator := "\n"
	if !d.startsLine(end) {
		separator = "\n\n"
	}
	return d.edit(span{end, end}, separator+declaration+"\n")
}

func (n *Node) isNot(what string) error {
	line, _ := n.document.place(n.start)
	return fmt.Errorf("%s:%d: this is not written as %s, so garboard cannot add to it", n.document.name, line, what)
}

func (d *Document) edit(replaced span, newText string) model.Edit {
	edit := model.Edit{Position: model.Position{File: d.name}, NewText: d.withLineEnds(newText)}
	edit.Line, edit.Column = d.place(replaced.start)
	edit.EndLine, edit.EndColumn = d.place(replaced.end)
	return edit
}

// endsLine reports whether at most a comment follows an offset.
func (d *Document) endsLine(offset int) bool {
	rest := d.content[offset:d.lineEnd(offset)]
	if d.isCUE {
		return rest == "" || strings.HasPrefix(rest, "//")
	}
	return rest == "" || strings.HasPrefix(rest, "#")
}

func (d *Document) isJSON() bool { return strings.HasSuffix(d.name, ".json") }

// step is one level of indentation.
func (d *Document) step() string {
	if d.isCUE {
		return "\t"
	}
	return "  "
}

var (
	cueIdentifier = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)
	// plainString is narrower than YAML allows, so that it holds in flow style too.
	plainString = regexp.MustCompile(`^([A-Za-z][\w./=-]*|\d+\.\d+\.\d[\w.+-]*)$`)
	yamlKeyword = regexp.MustCompile(`^(?i:y|n|yes|no|on|off|true|false|null)$`)
)

func (d *Document) label(name string) string {
	if d.isCUE && cueIdentifier.MatchString(name) {
		return name
	}
	return d.stringLike("", name)
}

// stringLike writes a string in the style of another.
func (d *Document) stringLike(written, value string) string {
	quoted := strconv.Quote(value)
	switch {
	case d.isCUE || strings.HasPrefix(written, `"`) || d.isJSON():
		return quoted
	case strings.HasPrefix(written, "'") && quoted == `"`+value+`"`:
		return "'" + strings.ReplaceAll(value, "'", "''") + "'"
	case plainString.MatchString(value) && !yamlKeyword.MatchString(value):
		return value
	}
	return quoted
}

// indent puts a margin before each line but the first.
func indent(lines, margin string) string { return strings.ReplaceAll(lines, "\n", "\n"+margin) }
