package engine

import (
	"reflect"
	"slices"
	"text/template/parse"

	"helm.sh/helm/v3/pkg/chartutil"
)

// Questioner is a .Capabilities that can answer APIVersions.Has without showing the whole list.
type Questioner interface {
	// Questions returns a value with a field APIVersions that has a method Has.
	Questions() any
}

// field is one name in a chain such as .a.b.c.
type field struct {
	name string
	// mayBeMethod is set if Helm's Values has a method of the name.
	mayBeMethod bool
	// arguments are empty for all but the last name.
	arguments *arguments
	// prepare, if set, replaces the receiver.
	prepare func(f *frame, receiver reflect.Value) reflect.Value
}

func (c *compiler) fields(node parse.Node, receiver expression, names []string, last *arguments) command {
	fields := make([]field, len(names))
	for i, name := range names {
		_, isMethod := reflect.TypeFor[chartutil.Values]().MethodByName(name)
		fields[i] = field{name: name, mayBeMethod: isMethod, arguments: noArguments}
		switch rest := names[i:]; {
		case slices.Equal(rest, []string{"APIVersions", "Has"}):
			fields[i].prepare = (*frame).questions
		case len(rest) > 1:
		case name == "AsConfig", name == "AsSecrets":
			site := c.site(node)
			site.Text = name
			fields[i].prepare = func(f *frame, all reflect.Value) reflect.Value {
				return Call{f, site}.distinctFiles(all)
			}
			fallthrough
		default:
			fields[i].arguments = last
		}
	}

	return func(f *frame, dot, piped reflect.Value) reflect.Value {
		f.at = node
		value := receiver(f, dot)
		for i := range fields {
			if prepare := fields[i].prepare; prepare != nil {
				value = prepare(f, value)
			}
			value = f.field(&fields[i], value, dot, piped)
		}
		return value
	}
}

func (f *frame) field(field *field, receiver, dot, piped reflect.Value) reflect.Value {
	if !receiver.IsValid() {
		return receiver
	}
	hasArguments := field.arguments.count() > 0
	if table, ok := AsTable(receiver); ok && !field.mayBeMethod && !hasArguments {
		return f.item(table, field.name)
	}

	f.run.recorder.readAll(receiver)
	target := indirect(receiver)
	if target.Kind() == reflect.Interface {
		panic(f.failure("nil pointer evaluating %s.%s", receiver.Type(), field.name))
	}
	owner := target
	if target.Kind() != reflect.Pointer && target.CanAddr() {
		owner = target.Addr()
	}
	if method := owner.MethodByName(field.name); method.IsValid() {
		return f.call(newFunction(field.name, method), nil, field.arguments, dot, piped)
	}

	var value reflect.Value
	switch target.Kind() {
	case reflect.Pointer:
		panic(f.failure("nil pointer evaluating %s.%s", receiver.Type(), field.name))
	case reflect.Struct:
		value = target.FieldByName(field.name)
	case reflect.Map:
		value = mapItem(target, reflect.ValueOf(field.name))
	}
	if !value.IsValid() || !value.CanInterface() {
		panic(f.failure("can't evaluate field %s in type %s", field.name, receiver.Type()))
	}
	if hasArguments {
		panic(f.failure("%s is not a method but has arguments", field.name))
	}
	return value
}

// item reads one key of a map of values.
func (f *frame) item(table map[string]any, key string) reflect.Value {
	f.run.recorder.readKey(table, key)
	if item := table[key]; item != nil {
		return reflect.ValueOf(item)
	}
	return null
}

func mapItem(table, key reflect.Value) reflect.Value {
	if item := table.MapIndex(key); item.IsValid() {
		return item
	}
	return reflect.Zero(table.Type().Elem())
}

// questions prepares the receiver of APIVersions.Has.
func (f *frame) questions(receiver reflect.Value) reflect.Value {
	f.needs(receiver, ".Capabilities")
	if value := concrete(receiver); value.IsValid() {
		if questioner, ok := reflect.TypeAssert[Questioner](value); ok {
			return reflect.ValueOf(questioner.Questions())
		}
	}
	return receiver
}

// needs explains the usual cause of a missing .Capabilities or .Files.
func (f *frame) needs(receiver reflect.Value, name string) {
	if receiver.Kind() == reflect.Interface && receiver.IsNil() {
		panic(f.failure("%s is not set here; write $%[1]s, or pass it to this template", name))
	}
}

// AsTable returns a map of values, whether or not Helm has named its type.
func AsTable(value reflect.Value) (map[string]any, bool) {
	if value = concrete(value); value.Kind() != reflect.Map {
		return nil, false
	}
	return asTable(value.Interface())
}

func asTable(value any) (map[string]any, bool) {
	switch table := value.(type) {
	case map[string]any:
		return table, true
	case chartutil.Values:
		return table, true
	}
	return nil, false
}
