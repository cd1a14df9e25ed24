package engine

import (
	"reflect"
	"slices"
	"strings"
	"text/template/parse"
)

// Miss is a value that was printed although it is not set.
type Miss struct {
	// Site is in Source, and the text went to the output of File.
	Source, File *Source
	Site         *Site
	// Parent is the last map on the way to the value, if known, and Rest the keys from there on.
	Parent map[string]any
	Rest   []string
	// AsData is set if it was printed by toYaml or its like.
	AsData bool
}

// Null reports whether the value is an explicit null, and not an absent key.
func (m Miss) Null() bool {
	if len(m.Rest) == 0 {
		return m.Site.Keys != nil || m.Site.Text == "."
	}
	_, present := m.Parent[m.Rest[0]]
	return present
}

// watchOperand notes a miss if a dot, field or variable is printed although it is not set.
func (c *compiler) watchOperand(node parse.Node, operand expression, result use) expression {
	if variable, ok := node.(*parse.VariableNode); ok && len(variable.Ident) == 1 {
		name := variable.Ident[0]
		if onlyPrinted, isAssigned := c.assigned[name]; isAssigned {
			// Once a template tests a variable, it is taken to allow for an unset value.
			c.assigned[name] = onlyPrinted && result.isPrinted()
			if !c.assigned[name] {
				return operand
			}
			return func(f *frame, dot reflect.Value) reflect.Value {
				f.releaseMisses(name, result == printedAsData)
				return operand(f, dot)
			}
		}
	}
	if !result.isPrinted() {
		return operand
	}
	watch := c.watch(node, result)
	return func(f *frame, dot reflect.Value) reflect.Value { return watch(f, dot, operand(f, dot)) }
}

// watchCall notes a miss if an item is printed although it is not set. It forgets those of an include that
// is tested or parsed.
func (c *compiler) watchCall(node *parse.CommandNode, result use, call command) command {
	switch function := functionOf(node); {
	case function == "include" && c.traced && !result.isPrinted():
		return func(f *frame, dot, piped reflect.Value) reflect.Value {
			text := call(f, dot, piped)
			f.run.Misses = f.run.Misses[:min(f.run.leftAt, len(f.run.Misses))]
			return text
		}
	case (function == "index" || function == "first" || function == "last") && result.isPrinted():
		watch := c.watch(node, result)
		return func(f *frame, dot, piped reflect.Value) reflect.Value { return watch(f, dot, call(f, dot, piped)) }
	}
	return call
}

// watch returns a command that passes on the node's value, and notes a miss if that is not set.
func (c *compiler) watch(node parse.Node, result use) command {
	site := c.site(node)
	site.Text = node.String()
	site.AsData = result == printedAsData
	base, keys := pathOf(node)
	if base != "" {
		site.Keys = keys
	}
	return func(f *frame, dot, value reflect.Value) reflect.Value {
		if concrete(value).IsValid() {
			return value
		}
		if strings.HasPrefix(base, "$") {
			dot = *f.variable(base)
		}
		f.miss(site, dot)
		return value
	}
}

// miss notes an unset value. The site's keys lead to it from base.
func (f *frame) miss(site *Site, base reflect.Value) {
	miss := Miss{Source: f.source, File: f.run.File(), Site: site, AsData: site.AsData}
	for i, key := range site.Keys {
		table, ok := AsTable(base)
		if !ok {
			break
		}
		miss.Parent = table
		miss.Rest = site.Keys[i:]
		base = reflect.ValueOf(table[key])
	}
	f.run.Misses = append(f.run.Misses, miss)
}

// holdMisses takes back the misses of an assignment. They wait until the variable is printed.
func (f *frame) holdMisses(variable string, start int) {
	start = min(start, len(f.run.Misses))
	delete(f.held, variable)
	if misses := f.run.Misses[start:]; len(misses) > 0 {
		if f.held == nil {
			f.held = map[string][]Miss{}
		}
		// A variable that is added to itself in a loop must not double its misses for ever.
		const limit = 100
		f.held[variable] = slices.Clone(misses[:min(len(misses), limit)])
	}
	f.run.Misses = f.run.Misses[:start]
}

func (f *frame) releaseMisses(variable string, asData bool) {
	for _, miss := range f.held[variable] {
		miss.AsData = miss.AsData || asData
		f.run.Misses = append(f.run.Misses, miss)
	}
}

// pathOf splits an expression such as `index $.Values.a "b"` into a dot or
// variable and the keys below it. The base is "" for any other expression.
func pathOf(node parse.Node) (base string, keys []string) {
	switch node := node.(type) {
	case *parse.DotNode:
		return ".", nil
	case *parse.FieldNode:
		return ".", node.Ident
	case *parse.VariableNode:
		return node.Ident[0], node.Ident[1:]
	case *parse.ChainNode:
		base, keys = pathOf(node.Node)
		return base, slices.Concat(keys, node.Field)
	case *parse.PipeNode:
		if len(node.Cmds) == 1 {
			return pathOf(node.Cmds[0])
		}
	case *parse.CommandNode:
		if len(node.Args) == 1 {
			return pathOf(node.Args[0])
		}
		if functionOf(node) != "index" {
			break
		}
		base, keys = pathOf(node.Args[1])
		for _, argument := range node.Args[2:] {
			key, ok := argument.(*parse.StringNode)
			if !ok {
				return "", nil
			}
			keys = append(slices.Clip(keys), key.Text)
		}
	}
	return base, keys
}

// inComment reports whether the nodes end inside a YAML comment.
func inComment(before []parse.Node) bool {
	for i := len(before) - 1; i >= 0; i-- {
		if text, ok := before[i].(*parse.TextNode); ok {
			start := strings.LastIndexByte(string(text.Text), '\n')
			line := string(text.Text[start+1:])
			if strings.HasPrefix(line, "#") && (start >= 0 || i == 0) || strings.Contains(line, " #") {
				return true
			}
			if start >= 0 {
				return false
			}
		}
	}
	return false
}
