package appset

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/words"
)

// row is one set of parameters: flat strings, or nested data under goTemplate.
type row struct {
	parameters map[string]any
	// label names the row in a message, and at is where it is written, if anywhere.
	label string
	at    func() model.Position
	// guessed marks a row that is built on a cluster whose Secret may only be out of sight.
	guessed bool
}

// generator is one entry of a list of generators.
type generator struct {
	spec  map[string]any
	path  model.Path
	depth int
	// outer holds the parameters of the matrix row that it runs for.
	outer map[string]any
}

// kinds returns the types of generator that the entry holds.
func (g generator) kinds() []string {
	return slices.DeleteFunc(manifest.Keys(g.spec), func(key string) bool { return key == "selector" || g.spec[key] == nil })
}

// generate runs a generator and its selector. It reports false, with a fault, if the rows are not known.
func (e *expansion) generate(g generator) (rows []row, ok bool) {
	kinds := g.kinds()
	if len(kinds) == 0 || len(kinds) > 1 && g.depth > 0 {
		e.fail(ruleid.ApplicationSet, g.path, "give each generator a list entry of its own", "a generator must be of one type, and this has %d", len(kinds))
		return nil, false
	}
	for _, kind := range kinds {
		inner := generator{spec: manifest.Map(g.spec, kind), path: extend(g.path, kind), depth: g.depth, outer: g.outer}
		more, ok := e.run(kind, inner)
		if !ok {
			return nil, false
		}
		rows = append(rows, more...)
	}
	selector, ok := e.selector(manifest.Map(g.spec, "selector"), extend(g.path, "selector"))
	return slices.DeleteFunc(rows, func(each row) bool { return !ok || len(selector) > 0 && !selector.matches(flatten(each.parameters)) }), ok
}

func (e *expansion) run(kind string, g generator) ([]row, bool) {
	switch kind {
	case "list":
		return e.list(g)
	case "clusters":
		return e.clusters(g)
	case "git":
		return e.git(g)
	case "matrix":
		return e.matrix(g)
	case "merge":
		return e.merge(g)
	case "scmProvider", "pullRequest", "plugin", "clusterDecisionResource":
		e.fail(ruleid.NotChecked, g.path, "", "the %s generator asks a live service, so the Applications that it makes are not checked", kind)
	default:
		// One level down, the CRD has no schema that would refuse it.
		if g.depth > 1 {
			e.fail(ruleid.ApplicationSet, g.path, "", "there is no generator named %q", kind)
		}
	}
	return nil, false
}

func (e *expansion) list(g generator) ([]row, bool) {
	elements := manifest.List(g.spec, "elements")
	written := len(elements)
	if text := manifest.String(g.spec, "elementsYaml"); text != "" {
		value, err := manifest.Decode(manifest.Document{Text: []byte(text), Line: 1})
		if _, isList := value.([]any); err != nil || !isList && value != nil {
			e.fail(ruleid.ApplicationSet, extend(g.path, "elementsYaml"), "pass the list through toJson", "elementsYaml is not a list in YAML or JSON")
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
			e.fail(ruleid.ApplicationSet, path, "write it as  - key: value", "an element of a list generator must hold keys with values")
			return nil, false
		}
		if !e.goTemplate() && i < written {
			if parameters, ok = e.flatElement(parameters, path); !ok {
				return nil, false
			}
		}
		rows = append(rows, row{parameters: parameters, label: fmt.Sprintf("list element %d", i+1), at: func() model.Position { return e.set.Origin.At(path...) }})
	}
	return rows, true
}

func (e *expansion) flatElement(element map[string]any, path model.Path) (map[string]any, bool) {
	flat, before := map[string]any{}, len(e.faults)
	add := func(value any, key ...string) {
		name := key[0]
		if len(key) > 1 {
			name += "." + key[1]
		}
		if _, isText := value.(string); !isText {
			e.fail(ruleid.ApplicationSet, extend(path, key...), "quote it, or set goTemplate: true", "without goTemplate, %s of a list element must be a string", name)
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

// withValues adds a generator's values to its rows. A row for which one fails is dropped.
func (e *expansion) withValues(g generator, rows []row) []row {
	templates := manifest.StringMap(g.spec, "values")
	if len(templates) == 0 {
		return rows
	}
	return slices.DeleteFunc(rows, func(each row) bool {
		visible, values, complete := each, map[string]string{}, true
		visible.parameters = overlay(each.parameters, g.outer)
		for _, key := range slices.Sorted(maps.Keys(templates)) {
			value, ok := e.text(templates[key], extend(g.path, "values", key), visible)
			values[key], complete = value, complete && ok
		}
		if e.goTemplate() {
			each.parameters["values"] = values
			return !complete
		}
		for key, value := range values {
			each.parameters["values."+key] = value
		}
		return !complete
	})
}

func (e *expansion) withinLimit(g generator, rows []row) bool {
	if len(rows) > MaxApplications {
		e.fail(ruleid.NotChecked, g.path, "", "the generator makes more than the limit of %s", words.Count(MaxApplications, "Application"))
	}
	return len(rows) <= MaxApplications
}
