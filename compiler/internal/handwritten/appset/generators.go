package appset

import (
	"maps"
	"slices"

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
	// guessed marks a row for the local cluster when no Secret is known. One that is not in the input may add keys.
	guessed bool
	// standIn names the made-up cluster that the row is for, if it is for one.
	standIn string
}

// generator is one entry of a list of generators.
type generator struct {
	spec  map[string]any
	path  model.Path
	depth int
	// outer holds the parameters of the matrix row that it runs for.
	outer map[string]any
	// around is set in the first generator of a merge, and overrides in the later ones.
	around    siblings
	overrides bool
}

// kinds returns the types of generator that the entry holds.
func (g generator) kinds() []string {
	return slices.DeleteFunc(manifest.Keys(g.spec), func(key string) bool {
		return key == "selector" || g.spec[key] == nil
	})
}

// generate runs a generator and its selector. It reports false, with a fault, if the rows are not known.
func (e *expansion) generate(g generator) (rows []row, ok bool) {
	kinds := g.kinds()
	if len(g.spec) == 0 && g.depth == 0 {
		// Argo CD passes over it, and some operators fill it in.
		e.fail(ruleid.NotChecked, g.path, "", "this generator is empty, so the set makes no Application from it")
		return nil, false
	}
	if len(kinds) == 0 || len(kinds) > 1 && g.depth > 0 {
		const hint = "give each generator a list entry of its own"
		e.invalid(g.path, hint, "a generator must be of one type, and this has %d", len(kinds))
		return nil, false
	}
	for _, kind := range kinds {
		inner := g
		inner.spec = manifest.Map(g.spec, kind)
		inner.path = extend(g.path, kind)
		more, ok := e.run(kind, inner)
		if !ok {
			return nil, false
		}
		rows = append(rows, more...)
	}
	selector, ok := e.selector(manifest.Map(g.spec, "selector"), extend(g.path, "selector"))
	if !ok {
		return nil, false
	}
	return slices.DeleteFunc(rows, func(each row) bool {
		return len(selector) > 0 && !selector.matches(flatten(each.parameters))
	}), true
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
		e.fail(ruleid.NotChecked, g.path, "",
			"the %s generator asks a live service, so the Applications that it makes are not checked", kind)
	default:
		// One level down, the CRD has no schema that would refuse it.
		if g.depth > 1 {
			e.invalid(g.path, "", "there is no generator named %q", kind)
		}
	}
	return nil, false
}

// withValues adds a generator's values to its rows. A row for which one fails is dropped.
func (e *expansion) withValues(g generator, rows []row) []row {
	templates := manifest.StringMap(g.spec, "values")
	if len(templates) == 0 {
		return rows
	}
	return slices.DeleteFunc(rows, func(each row) bool {
		visible := each
		visible.parameters = overlay(each.parameters, g.outer)
		values := map[string]string{}
		complete := true
		for _, key := range slices.Sorted(maps.Keys(templates)) {
			value, ok := e.text(templates[key], extend(g.path, "values", key), visible)
			values[key] = value
			complete = complete && ok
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
		limit := words.Count(MaxApplications, "Application")
		e.fail(ruleid.NotChecked, g.path, "", "the generator makes more than the limit of %s", limit)
	}
	return len(rows) <= MaxApplications
}
