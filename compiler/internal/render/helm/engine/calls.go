package engine

import (
	"fmt"
	"reflect"
	"text/template/parse"
)

// arguments are those that are written after a function or method. A piped value follows them.
type arguments struct {
	nodes   []parse.Node
	values  []expression
	isPiped bool
}

var noArguments = &arguments{}

func (c *compiler) arguments(nodes []parse.Node, result use) *arguments {
	compiled := &arguments{nodes: nodes}
	for _, node := range nodes {
		compiled.values = append(compiled.values, c.operand(node, result))
	}
	return compiled
}

func (a *arguments) count() int {
	if a.isPiped {
		return len(a.nodes) + 1
	}
	return len(a.nodes)
}

func (c *compiler) function(name *parse.IdentifierNode, node *parse.CommandNode, isPiped bool, result use) command {
	arguments := c.arguments(node.Args[1:], argumentUse(name.Ident, result))
	arguments.isPiped = isPiped
	if (name.Ident == "and" || name.Ident == "or") && arguments.count() > 0 {
		return shortCircuit(arguments, name.Ident == "or")
	}

	function := functions()[name.Ident]
	site := c.site(name)
	site.Text = name.Ident
	site.unordered = result == unordered
	return c.watchCall(node, result, func(f *frame, dot, piped reflect.Value) reflect.Value {
		f.at = name
		return f.call(function, site, arguments, dot, piped)
	})
}

// shortCircuit is `and` or `or`: it gives the first argument whose truth is decisive, or else the last.
func shortCircuit(arguments *arguments, decisive bool) command {
	return func(f *frame, dot, piped reflect.Value) (value reflect.Value) {
		for _, argument := range arguments.values {
			if value = argument(f, dot); isTrue(value) == decisive {
				return value
			}
		}
		if arguments.isPiped {
			return piped
		}
		return value
	}
}

func (f *frame) call(function *function, site *Site, arguments *arguments, dot, piped reflect.Value) reflect.Value {
	count, fixed := arguments.count(), len(function.parameters)
	if function.variadic != nil && count < fixed {
		panic(f.failure("wrong number of args for %s: want at least %d got %d", function.name, fixed, count))
	} else if function.variadic == nil && count != fixed {
		panic(f.failure("wrong number of args for %s: want %d got %d", function.name, fixed, count))
	}

	all := make([]reflect.Value, 0, 8)
	if function.takesCall {
		all = append(all, reflect.ValueOf(Call{f, site}))
	}
	for i := range count {
		value, wanted := piped, function.parameter(i)
		if i < len(arguments.nodes) {
			value = f.argument(arguments.nodes[i], arguments.values[i], wanted, dot)
		}
		all = append(all, f.convert(value, wanted))
	}
	// Only now, as a later argument may have changed an earlier one.
	for i, value := range all[len(all)-count:] {
		f.admit(function, i, value)
	}

	result, err := function.invoke(all)
	if err != nil {
		f.failCall(function.name, err)
	}
	if function.grows {
		f.spendOn(result)
	}
	return result
}

// admit notes what a function may read of a map or list, and refuses one that is too large to walk through.
func (f *frame) admit(function *function, index int, value reflect.Value) {
	if value.Type() == valueType {
		value = value.Interface().(reflect.Value)
	}
	if kind := concrete(value).Kind(); kind != reflect.Map && kind != reflect.Slice {
		return
	}
	if walksArgument(function.name, index) {
		_, err := weighReflected(value)
		f.check(err)
	}
	if !passesOn(function.name, index) {
		f.run.recorder.readAll(value)
	}
}

// argument evaluates an operand. A number that is written out takes the type of its parameter.
func (f *frame) argument(node parse.Node, operand expression, wanted reflect.Type, dot reflect.Value) reflect.Value {
	if wanted.Kind() == reflect.Interface || wanted == valueType || !isLiteral(node) {
		return operand(f, dot)
	}
	f.at = node
	number, isNumber := node.(*parse.NumberNode)
	switch zero := reflect.Zero(wanted); {
	case isNumber && number.IsInt && zero.CanInt():
		return reflect.ValueOf(number.Int64).Convert(wanted)
	case isNumber && number.IsUint && zero.CanUint():
		return reflect.ValueOf(number.Uint64).Convert(wanted)
	case isNumber && number.IsFloat && zero.CanFloat():
		return reflect.ValueOf(number.Float64).Convert(wanted)
	case zero.CanInt():
		panic(f.failure("expected integer; found %s", node))
	}
	value := operand(f, dot)
	if value.IsValid() && value.Type() != wanted {
		panic(f.failure("expected %s; found %s", wanted, node))
	}
	return value
}

// convert makes a value fit a parameter, by the rules of text/template.
func (f *frame) convert(value reflect.Value, wanted reflect.Type) reflect.Value {
	if wanted == valueType {
		return reflect.ValueOf(value)
	}
	if !value.IsValid() {
		switch wanted.Kind() {
		case reflect.Interface, reflect.Map, reflect.Slice, reflect.Pointer:
			return reflect.Zero(wanted)
		}
		panic(f.failure("invalid value; expected %s", wanted))
	}
	if value.Kind() == reflect.Interface && !value.IsNil() {
		value = value.Elem()
	}
	switch given := value.Type(); {
	case given == wanted, given.AssignableTo(wanted):
		return value
	case given.Kind() == reflect.Pointer && given.Elem().AssignableTo(wanted) && !value.IsNil():
		return value.Elem()
	case value.CanAddr() && value.Addr().Type().AssignableTo(wanted):
		return value.Addr()
	}
	panic(f.failure("wrong type for value; expected %s; got %s", wanted, value.Type()))
}

// function is a template function or a method.
type function struct {
	name  string
	value reflect.Value
	// takesCall is set if a Call comes before the parameters, and variadic if any number of a type come after them.
	takesCall  bool
	parameters []reflect.Type
	variadic   reflect.Type
	grows      bool
}

func newFunction(name string, value reflect.Value) *function {
	f := &function{name: name, value: value, grows: grows(name)}
	signature := value.Type()
	for i := range signature.NumIn() {
		switch parameter := signature.In(i); {
		case parameter == reflect.TypeFor[Call]():
			f.takesCall = true
		case signature.IsVariadic() && i == signature.NumIn()-1:
			f.variadic = parameter.Elem()
		default:
			f.parameters = append(f.parameters, parameter)
		}
	}
	return f
}

func (f *function) parameter(index int) reflect.Type {
	if index < len(f.parameters) {
		return f.parameters[index]
	}
	return f.variadic
}

// invoke turns a panic into an error, as many of sprig's functions fail that way.
func (f *function) invoke(arguments []reflect.Value) (result reflect.Value, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	results := f.value.Call(arguments)
	if len(results) > 1 && !results[1].IsNil() {
		return result, results[1].Interface().(error)
	}
	if results[0].Type() == valueType {
		return results[0].Interface().(reflect.Value), nil
	}
	return results[0], nil
}
