package appset

import (
	"fmt"
	"maps"
	"strings"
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

// eachLeaf visits every scalar among nested parameters. A step of its path is a
// key or a list's index. visit must not keep the path.
func eachLeaf(value any, path []any, visit func(path []any, leaf any)) {
	if fields, isMap := fieldsOf(value); isMap {
		for name, field := range fields {
			eachLeaf(field, append(path, name), visit)
		}
		return
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			eachLeaf(item, append(path, i), visit)
		}
	case []string:
		for i, item := range value {
			visit(append(path, i), item)
		}
	default:
		visit(path, value)
	}
}

// dotted joins the steps of a path with dots.
func dotted(path []any) string {
	steps := make([]string, len(path))
	for i, step := range path {
		steps[i] = fmt.Sprint(step)
	}
	return strings.Join(steps, ".")
}

// flatten returns nested parameters under dotted keys, as text.
func flatten(parameters map[string]any) map[string]string {
	flat := map[string]string{}
	eachLeaf(parameters, nil, func(path []any, leaf any) { flat[dotted(path)] = fmt.Sprint(leaf) })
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
