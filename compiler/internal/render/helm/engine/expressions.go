package engine

import (
	"reflect"
	"slices"
	"strings"
	"text/template/parse"
)

// expression is a compiled operand or pipeline. As in text/template, a value that is not set is a nil
// interface where it comes straight from a map or list, and the zero Value after any pipeline.
type expression func(f *frame, dot reflect.Value) reflect.Value

// command is one stage of a pipeline. piped is the value of the stage before, if there is one.
type command func(f *frame, dot, piped reflect.Value) reflect.Value

var (
	stringType = reflect.TypeFor[string]()
	valueType  = reflect.TypeFor[reflect.Value]()
	null       = reflect.Zero(reflect.TypeFor[any]())
)

func (c *compiler) pipeline(pipe *parse.PipeNode, result use) expression {
	// Each command's value is the last argument of the next, so uses are worked out from the end.
	uses := make([]use, len(pipe.Cmds))
	for i, node := range slices.Backward(pipe.Cmds) {
		uses[i] = result
		result = argumentUse(functionOf(node), result)
	}
	commands := make([]command, len(pipe.Cmds))
	for i, node := range pipe.Cmds {
		commands[i] = c.command(node, i > 0, uses[i])
	}

	return func(f *frame, dot reflect.Value) (value reflect.Value) {
		for _, command := range commands {
			value = concrete(command(f, dot, value))
		}
		for _, declared := range pipe.Decl {
			if pipe.IsAssign {
				*f.variable(declared.Ident[0]) = value
			} else {
				f.run.variables = append(f.run.variables, variable{declared.Ident[0], value})
			}
		}
		return value
	}
}

func functionOf(command *parse.CommandNode) string {
	if identifier, ok := command.Args[0].(*parse.IdentifierNode); ok {
		return identifier.Ident
	}
	return ""
}

func (c *compiler) command(node *parse.CommandNode, isPiped bool, result use) command {
	first, rest := node.Args[0], node.Args[1:]
	if list, ok := askedList(node); ok && !isPiped {
		return c.fields(list, dotExpression, append(slices.Clip(list.Ident), "Has"), c.arguments(rest[:1], unprinted))
	}
	if identifier, ok := first.(*parse.IdentifierNode); ok {
		return c.function(identifier, node, isPiped, result)
	}
	if receiver, names := c.chain(first); len(names) > 0 && (isPiped || len(rest) > 0) {
		arguments := c.arguments(rest, unprinted)
		arguments.isPiped = isPiped
		return c.fields(first, receiver(), names, arguments)
	}

	operand := c.operand(first, result)
	return func(f *frame, dot, _ reflect.Value) reflect.Value {
		if isPiped || len(rest) > 0 {
			panic(f.failure("can't give argument to non-function %s", first))
		}
		if first.Type() == parse.NodeNil {
			panic(f.failure("nil is not a command"))
		}
		return operand(f, dot)
	}
}

// askedList finds `has "x" .Capabilities.APIVersions`, which is one question and need not read the whole list.
func askedList(node *parse.CommandNode) (*parse.FieldNode, bool) {
	if functionOf(node) != "has" || len(node.Args) != 3 || node.Args[1].Type() != parse.NodeString {
		return nil, false
	}
	list, ok := node.Args[2].(*parse.FieldNode)
	return list, ok && slices.Equal(list.Ident, []string{"Capabilities", "APIVersions"})
}

// chain splits an operand such as $a.b.c into its names and what compiles their receiver.
func (c *compiler) chain(node parse.Node) (receiver func() expression, names []string) {
	switch node := node.(type) {
	case *parse.FieldNode:
		return func() expression { return dotExpression }, node.Ident
	case *parse.VariableNode:
		return func() expression { return variableExpression(node.Ident[0]) }, node.Ident[1:]
	case *parse.ChainNode:
		return func() expression { return c.operand(node.Node, unprinted) }, node.Field
	}
	return nil, nil
}

func dotExpression(_ *frame, dot reflect.Value) reflect.Value { return dot }

func variableExpression(name string) expression {
	return func(f *frame, _ reflect.Value) reflect.Value { return *f.variable(name) }
}

func (c *compiler) operand(node parse.Node, result use) expression {
	switch node := node.(type) {
	case *parse.StringNode:
		return constant(node, reflect.ValueOf(node.Text))
	case *parse.BoolNode:
		return constant(node, reflect.ValueOf(node.True))
	case *parse.NilNode:
		return constant(node, reflect.Value{})
	case *parse.NumberNode:
		return number(node)
	case *parse.PipeNode:
		return c.pipeline(node, result)
	case *parse.IdentifierNode:
		call := c.function(node, &parse.CommandNode{Args: []parse.Node{node}}, false, result)
		return func(f *frame, dot reflect.Value) reflect.Value { return call(f, dot, reflect.Value{}) }
	}

	receiver, names := dotExpression, []string(nil)
	if compile, chained := c.chain(node); compile != nil {
		receiver, names = compile(), chained
	}
	fields := c.fields(node, receiver, names, &arguments{})
	value := func(f *frame, dot reflect.Value) reflect.Value { return fields(f, dot, reflect.Value{}) }
	return c.watchOperand(node, value, result)
}

func constant(node parse.Node, value reflect.Value) expression {
	return func(f *frame, _ reflect.Value) reflect.Value {
		f.at = node
		return value
	}
}

// number is a literal where no parameter gives it a type, so that its spelling does.
func number(node *parse.NumberNode) expression {
	digits := strings.ToLower(node.Text)
	isWhole := digits[0] == '\'' || strings.HasPrefix(digits, "0x") && !strings.Contains(digits, "p")
	switch {
	case node.IsComplex:
		return constant(node, reflect.ValueOf(node.Complex128))
	case node.IsFloat && !isWhole && strings.ContainsAny(digits, ".ep"):
		return constant(node, reflect.ValueOf(node.Float64))
	case node.IsInt:
		return constant(node, reflect.ValueOf(int(node.Int64)))
	}
	return func(f *frame, _ reflect.Value) reflect.Value { panic(f.failure("%s overflows int", node.Text)) }
}

func concrete(value reflect.Value) reflect.Value {
	if value.Kind() == reflect.Interface {
		return value.Elem()
	}
	return value
}

// indirect follows pointers and interfaces until one is nil.
func indirect(value reflect.Value) reflect.Value {
	for (value.Kind() == reflect.Pointer || value.Kind() == reflect.Interface) && !value.IsNil() {
		value = value.Elem()
	}
	return value
}
