package probe

import (
	"reflect"

	"github.com/BurntSushi/toml"
)

// MustToToml is Helm 4's mustToToml.
func (c Call) MustToToml(value any) (string, error) {
	if _, err := c.frame.Spend(reflect.ValueOf(value)); err != nil {
		return "", err
	}
	text, err := toml.Marshal(value)
	return string(text), err
}

// ChartAsMap turns the .Chart of a file's dot, and of its .Subcharts, from Helm 3's struct into Helm 4's map.
// The first file of a chart does it for all, since they share their dot.
func (f *Frame) ChartAsMap(dot reflect.Value) string {
	top, _ := AsTable(dot)
	metadata := reflect.ValueOf(top["Chart"])
	if !f.Direct() || metadata.Kind() != reflect.Struct || !metadata.FieldByName("IsRoot").IsValid() {
		return ""
	}
	top["Chart"] = asMaps(metadata)
	subcharts, _ := AsTable(reflect.ValueOf(top["Subcharts"]))
	for _, subchart := range subcharts {
		f.ChartAsMap(reflect.ValueOf(subchart))
	}
	return ""
}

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
