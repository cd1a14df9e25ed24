package reads

import (
	"strconv"
	"text/template/parse"
)

// evaluate returns the value of a pipeline, without setting its variables.
func (f *frame) evaluate(pipe *parse.PipeNode, dot value) value {
	if pipe == nil {
		return nil
	}
	var result value
	for i, command := range pipe.Cmds {
		args := make([]value, 0, len(command.Args))
		for _, arg := range command.Args[1:] {
			args = append(args, f.operand(arg, dot))
		}
		if i > 0 {
			args = append(args, result)
		}
		if function, ok := command.Args[0].(*parse.IdentifierNode); ok {
			f.steps++
			result = f.call(function.Ident, args)
			continue
		}
		result = f.operand(command.Args[0], dot)
		if len(args) > 0 {
			result = f.method(result, args)
		}
	}
	return result
}

// pipeline evaluates a pipeline and sets its variables.
func (f *frame) pipeline(pipe *parse.PipeNode, dot value) value {
	result := f.evaluate(pipe, dot)
	for _, variable := range pipe.Decl {
		f.set(variable.Ident[0], result, pipe.IsAssign)
	}
	return result
}

func (f *frame) operand(node parse.Node, dot value) value {
	f.steps++
	switch node := node.(type) {
	case *parse.DotNode:
		return f.narrowed(dot)
	case *parse.FieldNode:
		return f.narrowed(f.chain(dot, node.Ident))
	case *parse.VariableNode:
		return f.narrowed(f.chain(f.variables[f.find(node.Ident[0])].value, node.Ident[1:]))
	case *parse.ChainNode:
		return f.chain(f.operand(node.Node, dot), node.Field)
	case *parse.PipeNode:
		return f.pipeline(node, dot)
	case *parse.IdentifierNode:
		return f.call(node.Ident, nil)
	case *parse.StringNode:
		f.noteString(node.Text)
		return value{newLiteral(node.Text)}
	case *parse.NumberNode:
		if node.IsInt {
			return value{literal(strconv.FormatInt(node.Int64, 10))}
		}
	}
	return anyScalar
}

func (a *analysis) chain(v value, names []string) value {
	for _, name := range names {
		switch name {
		// These are methods of Helm's type for "$" and .Values.
		case "AsMap":
		case "YAML", "Table", "PathValue":
			a.useWhole(v)
			v = anyScalar
		default:
			v = a.field(v, name)
		}
	}
	return v
}

// method follows a call such as .Files.Get "name" or .Capabilities.APIVersions.Has "v1".
func (a *analysis) method(receiver value, args []value) value {
	a.useAll(args)
	for _, each := range receiver {
		if files, ok := each.(files); ok {
			a.noteFiles(files.chart, args[0])
		}
	}
	return anyScalar
}
