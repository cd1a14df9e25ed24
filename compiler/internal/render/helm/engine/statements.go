package engine

import (
	"cmp"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"text/template/parse"
)

// statement is a compiled node of a template's body.
type statement func(f *frame, dot reflect.Value) flow

// flow says how a statement ended.
type flow int

const (
	proceed flow = iota
	continueLoop
	breakLoop
)

// compiler turns the nodes of one template into closures.
type compiler struct {
	*Parsed
	inLoop bool
	// assigned holds the variables that only assignments and printing have touched so far.
	assigned map[string]bool
}

func (c *compiler) list(list *parse.ListNode) statement {
	var statements []statement
	var lines []int
	for i := 0; list != nil && i < len(list.Nodes); i++ {
		statements = append(statements, c.statement(list.Nodes[i], list.Nodes[:i]))
		lines = append(lines, c.site(list.Nodes[i]).Line)
	}
	return func(f *frame, dot reflect.Value) flow {
		for i, statement := range statements {
			f.line = lines[i]
			if flow := statement(f, dot); flow != proceed {
				return flow
			}
		}
		return proceed
	}
}

func (c *compiler) statement(node parse.Node, before []parse.Node) statement {
	switch node := node.(type) {
	case *parse.TextNode:
		return c.text(node)
	case *parse.ActionNode:
		if len(node.Pipe.Decl) > 0 {
			return c.assignment(node)
		}
		return c.print(node, c.traced && !inComment(before))
	case *parse.IfNode:
		return c.branch(&node.BranchNode)
	case *parse.WithNode:
		return c.branch(&node.BranchNode)
	case *parse.RangeNode:
		return c.loop(node)
	case *parse.TemplateNode:
		return c.template(node)
	case *parse.BreakNode:
		return func(*frame, reflect.Value) flow { return breakLoop }
	case *parse.ContinueNode:
		return func(*frame, reflect.Value) flow { return continueLoop }
	}
	panic(fmt.Sprintf("unknown node %T", node))
}

func (c *compiler) text(node *parse.TextNode) statement {
	inLoop := c.inLoop
	return func(f *frame, _ reflect.Value) flow {
		// Text that is printed only once is bounded by the size of the chart.
		if inLoop || f.depth > 1 {
			f.check(f.run.spend(len(node.Text)))
		}
		f.mark(true)
		f.out.text.Write(node.Text)
		return proceed
	}
}

func (c *compiler) print(node *parse.ActionNode, isWatched bool) statement {
	result := unprinted
	if isWatched {
		result = printed
	}
	pipeline := c.pipeline(node.Pipe, result)
	return func(f *frame, dot reflect.Value) flow {
		value := pipeline(f, dot)
		f.spendOn(value)
		f.mark(false)
		f.out.text.WriteString(f.format(value))
		return proceed
	}
}

func (f *frame) format(value reflect.Value) string {
	if value.Kind() == reflect.Pointer {
		value = indirect(value)
	}
	switch {
	case !value.IsValid():
		return noValue
	case value.Type() == stringType:
		return value.String()
	case value.Kind() == reflect.Func:
		panic(f.failure("can't print a value of type %s", value.Type()))
	case value.CanAddr() && value.Addr().Type().Implements(reflect.TypeFor[fmt.Stringer]()):
		value = value.Addr()
	}
	f.run.recorder.readAll(value)
	return fmt.Sprint(value.Interface())
}

// assignment holds back the unset values that go into a variable until it is printed.
func (c *compiler) assignment(node *parse.ActionNode) statement {
	if !c.traced {
		pipeline := c.pipeline(node.Pipe, unprinted)
		return func(f *frame, dot reflect.Value) flow {
			pipeline(f, dot)
			return proceed
		}
	}
	name := node.Pipe.Decl[0].Ident[0]
	pipeline := c.pipeline(node.Pipe, printed)
	c.assigned[name] = true
	return func(f *frame, dot reflect.Value) flow {
		missesBefore := len(f.run.Misses)
		pipeline(f, dot)
		f.holdMisses(name, missesBefore)
		return proceed
	}
}

func (c *compiler) branch(node *parse.BranchNode) statement {
	condition := c.pipeline(node.Pipe, unprinted)
	then, otherwise := c.list(node.List), c.list(node.ElseList)
	return func(f *frame, dot reflect.Value) flow {
		defer f.dropVariables(len(f.run.variables))
		switch value := condition(f, dot); {
		case !isTrue(value):
			return otherwise(f, dot)
		case node.NodeType == parse.NodeWith:
			return then(f, value)
		}
		return then(f, dot)
	}
}

func (f *frame) dropVariables(from int) { f.run.variables = f.run.variables[:from] }

func (c *compiler) loop(node *parse.RangeNode) statement {
	pipeline := c.pipeline(node.Pipe, unprinted)
	wasInLoop := c.inLoop
	c.inLoop = true
	body := c.list(node.List)
	c.inLoop = wasInLoop
	otherwise := c.list(node.ElseList)
	declared := node.Pipe.Decl

	return func(f *frame, dot reflect.Value) flow {
		defer f.dropVariables(len(f.run.variables))
		items := f.items(indirect(pipeline(f, dot)), len(declared) > 1)
		line, variables, isEmpty := f.line, len(f.run.variables), true
		for key, item := range items {
			isEmpty = false
			f.line = line
			f.check(f.run.step())
			if len(declared) > 1 {
				*f.variable(declared[0].Ident[0]) = key
			}
			if len(declared) > 0 {
				*f.variable(declared[len(declared)-1].Ident[0]) = item
			}
			if body(f, item) == breakLoop {
				break
			}
			f.dropVariables(variables)
		}
		// In text/template a break in the else part ends this loop, and a continue goes to the one around it.
		if isEmpty && otherwise(f, dot) == continueLoop {
			return continueLoop
		}
		return proceed
	}
}

// items returns what range goes through. A map's items are in the order of their keys.
func (f *frame) items(value reflect.Value, needsKeys bool) iter.Seq2[reflect.Value, reflect.Value] {
	f.run.recorder.readAll(value)
	return func(yield func(key, item reflect.Value) bool) {
		switch {
		case !value.IsValid():
		case value.Kind() == reflect.Slice, value.Kind() == reflect.Array:
			value.Seq2()(yield)
		case value.Kind() == reflect.Map:
			// The body may change the map.
			var entries [][2]reflect.Value
			for key, item := range value.Seq2() {
				entries = append(entries, [2]reflect.Value{key, item})
			}
			slices.SortFunc(entries, func(a, b [2]reflect.Value) int {
				return cmp.Compare(a[0].String(), b[0].String())
			})
			for _, entry := range entries {
				if !yield(entry[0], entry[1]) {
					return
				}
			}
		case (value.CanInt() || value.CanUint()) && !needsKeys:
			value.Seq()(func(number reflect.Value) bool { return yield(reflect.Value{}, number) })
		default:
			panic(f.failure("range can't iterate over a value of type %s", value.Type()))
		}
	}
}

func (c *compiler) template(node *parse.TemplateNode) statement {
	argument := constant(node, reflect.Value{})
	if node.Pipe != nil {
		argument = c.pipeline(node.Pipe, unprinted)
	}
	return func(f *frame, dot reflect.Value) flow {
		template, ok := f.run.templates.find(node.Name)
		if !ok {
			panic(f.failure("template %q not defined", node.Name))
		}
		f.mark(false)
		f.run.enter(f, template, argument(f, dot), f.out)
		return proceed
	}
}
