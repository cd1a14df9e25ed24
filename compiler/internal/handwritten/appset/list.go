package appset

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/garboard/garboard/compiler/internal/standin"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

func (e *expansion) list(g generator) ([]row, bool) {
	elements := manifest.List(g.spec, "elements")
	written := len(elements)
	if text := manifest.String(g.spec, "elementsYaml"); text != "" {
		value, err := manifest.Decode(manifest.Document{Text: []byte(text), Line: 1})
		if _, isList := value.([]any); err != nil || !isList && value != nil {
			if standin.In(text) {
				return nil, true
			}
			const hint = "pass the list through toJson"
			e.invalid(extend(g.path, "elementsYaml"), hint, "elementsYaml is not a list in YAML or JSON")
			return nil, false
		}
		elements = slices.Concat(elements, manifest.List(value))
	}
	var rows []row
	for i, element := range elements {
		path := extend(g.path, "elements", strconv.Itoa(i))
		if i >= written {
			path = extend(g.path, "elementsYaml")
		}
		parameters, ok := asJSON(element).(map[string]any)
		if !ok {
			const hint = "write it as  - key: value"
			e.invalid(path, hint, "an element of a list generator must hold keys with values")
			return nil, false
		}
		if !e.goTemplate() && i < written {
			parameters, ok = e.flatElement(parameters, path)
			if !ok {
				return nil, false
			}
		}
		rows = append(rows, row{
			parameters: parameters,
			label:      fmt.Sprintf("list element %d", i+1),
			at:         func() model.Position { return e.set.Origin.At(path...) },
		})
	}
	return rows, true
}

func (e *expansion) flatElement(element map[string]any, path model.Path) (map[string]any, bool) {
	flat := map[string]any{}
	before := len(e.faults)
	add := func(value any, key ...string) {
		name := key[0]
		if len(key) > 1 {
			name += "." + key[1]
		}
		if _, isText := value.(string); !isText {
			const hint = "quote it, or set goTemplate: true"
			e.invalid(extend(path, key...), hint, "without goTemplate, %s of a list element must be a string", name)
		}
		flat[name] = value
	}
	for _, key := range manifest.Keys(element) {
		if values, isMap := element[key].(map[string]any); isMap && key == "values" {
			for _, name := range manifest.Keys(values) {
				add(values[name], key, name)
			}
		} else {
			add(element[key], key)
		}
	}
	return flat, len(e.faults) == before
}
