package engine

import (
	"reflect"

	"github.com/BurntSushi/toml"
)

func mustToToml(value any) (string, error) {
	text, err := toml.Marshal(value)
	return string(text), err
}

// chartAsMap returns .Chart as Helm 4 has it.
func chartAsMap(metadata chartMetadata) any { return asMaps(reflect.ValueOf(metadata)) }

// asMaps copies a value with each struct as a map by its Go field names, and each slice as a []any.
func asMaps(value reflect.Value) any {
	value = reflect.Indirect(value)
	switch value.Kind() {
	case reflect.Struct:
		fields := map[string]any{}
		for _, field := range reflect.VisibleFields(value.Type()) {
			if !field.Anonymous {
				fields[field.Name] = asMaps(value.FieldByIndex(field.Index))
			}
		}
		return fields
	case reflect.Slice:
		items := make([]any, value.Len())
		for i := range items {
			items[i] = asMaps(value.Index(i))
		}
		return items
	}
	return value.Interface()
}
