package probe

import (
	"errors"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
)

// Keys stands in for sprig's keys.
func (c Call) Keys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, reorder(c, MapOrder, slices.Sorted(maps.Keys(dict)))...)
	}
	return keys
}

// Values stands in for sprig's values.
func (c Call) Values(dict map[string]any) []any {
	values := []any{}
	for _, key := range c.Keys(dict) {
		values = append(values, dict[key])
	}
	return values
}

// Files passes on the receiver of AsConfig or AsSecrets. Those go by base name,
// and of two files with the same one keep whichever the map gives last.
func (c Call) Files(receiver reflect.Value) (reflect.Value, error) {
	files := concrete(receiver)
	if !files.IsValid() || !files.CanConvert(reflect.TypeFor[map[string][]byte]()) || files.IsNil() {
		return receiver, nilReceiver(receiver, ".Files")
	}
	byBase := map[string][]reflect.Value{}
	for _, name := range files.MapKeys() {
		base := path.Base(name.String())
		byBase[base] = append(byBase[base], name)
	}
	distinct := reflect.MakeMap(files.Type())
	for _, names := range byBase {
		slices.SortFunc(names, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		chosen := reorder(c, MapOrder, names)[0]
		distinct.SetMapIndex(chosen, files.MapIndex(chosen))
	}
	return distinct, nil
}

// Questioner is a .Capabilities that can answer APIVersions.Has without showing the whole list.
type Questioner interface {
	// Questions returns a value with a field APIVersions that has a method Has.
	Questions() any
}

// Capabilities passes on the receiver of APIVersions.Has.
func (Call) Capabilities(receiver reflect.Value) (reflect.Value, error) {
	if value := concrete(receiver); value.IsValid() {
		if questioner, ok := reflect.TypeAssert[Questioner](value); ok {
			return reflect.ValueOf(questioner.Questions()), nil
		}
	}
	return receiver, nilReceiver(receiver, ".Capabilities")
}

// nilReceiver keeps the failure that the parentheses around a receiver would hide.
func nilReceiver(receiver reflect.Value, name string) error {
	if receiver.Kind() == reflect.Interface && receiver.IsNil() {
		return errors.New(name + " is not set here; write $" + name + ", or pass it to this template")
	}
	return nil
}

func concrete(value reflect.Value) reflect.Value {
	if value.Kind() == reflect.Interface {
		return value.Elem()
	}
	return value
}
