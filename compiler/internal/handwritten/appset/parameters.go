package appset

import (
	"fmt"
	"maps"
	"strconv"
)

// overlay merges two sets of parameters in depth; upper wins.
func overlay(lower, upper map[string]any) map[string]any {
	merged := make(map[string]any, len(lower)+len(upper))
	maps.Copy(merged, lower)
	for key, value := range upper {
		below, wasMap := fieldsOf(merged[key])
		if above, isMap := fieldsOf(value); isMap && wasMap {
			value = keepType(overlay(below, above), value)
		}
		merged[key] = value
	}
	return merged
}

// fieldsOf reads either type of map. Labels and values are maps of strings, as
// in Argo CD, where that decides what `index` gives for an absent key.
func fieldsOf(value any) (map[string]any, bool) {
	texts, isTexts := value.(map[string]string)
	if !isTexts {
		fields, isMap := value.(map[string]any)
		return fields, isMap
	}
	fields := make(map[string]any, len(texts))
	for key, text := range texts {
		fields[key] = text
	}
	return fields, true
}

// keepType makes fields a map of strings again, if the original was one and they fit.
func keepType(fields map[string]any, original any) any {
	if _, wasTexts := original.(map[string]string); !wasTexts {
		return fields
	}
	texts := make(map[string]string, len(fields))
	for key, value := range fields {
		text, isText := value.(string)
		if !isText {
			return fields
		}
		texts[key] = text
	}
	return texts
}

// flatten returns nested parameters under dotted keys, as text.
func flatten(parameters map[string]any) map[string]string {
	flat := map[string]string{}
	var add func(key string, value any)
	add = func(key string, value any) {
		if fields, isMap := fieldsOf(value); isMap {
			for name, field := range fields {
				add(key+"."+name, field)
			}
			return
		}
		switch value := value.(type) {
		case []any:
			for i, item := range value {
				add(key+"."+strconv.Itoa(i), item)
			}
		case []string:
			for i, item := range value {
				add(key+"."+strconv.Itoa(i), item)
			}
		default:
			flat[key] = fmt.Sprint(value)
		}
	}
	for key, value := range parameters {
		add(key, value)
	}
	return flat
}

// asJSON copies a value with every number as a float64, which is how Argo CD decodes parameters.
func asJSON(value any) any {
	switch value := value.(type) {
	case int64:
		return float64(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = asJSON(item)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, field := range value {
			fields[key] = asJSON(field)
		}
		return fields
	}
	return value
}
