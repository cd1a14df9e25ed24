package reads

import (
	"maps"
	"regexp"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// This file works out which type a chart expects of a value.

// anyStep stands for every key or list item in the path of a switch.
const anyStep = "*"

// IsSwitch reports whether the chart takes a value for true or false, so that any text counts as true.
func (r *Reads) IsSwitch(path model.Path) bool {
	return slices.ContainsFunc(r.Switches, func(pattern model.Path) bool {
		return slices.EqualFunc(pattern, path, func(want, step string) bool { return want == step || want == anyStep })
	})
}

// IsVersion reports whether the chart's default for a value is a version in quotes.
func (r *Reads) IsVersion(path model.Path) bool { return slices.Contains(r.Versions, path.String()) }

// test notes that a template asks whether some values are true.
func test(values ...value) { eachPlace(values, func(p *place) { p.tested = true }) }

// inspect notes that a template looks at the text or type of some values, and so may tell "false" from "true".
func inspect(values ...value) { eachPlace(values, func(p *place) { p.inspected = true }) }

func eachPlace(values []value, visit func(*place)) {
	for _, v := range values {
		for _, each := range v {
			if p, ok := each.(*place); ok {
				visit(p)
			}
		}
	}
}

// switches returns the places at or below p that are tested. One that is
// printed too may be meant as text, so it counts only if its default is a boolean.
func (p *place) switches(path model.Path, defaultValue any, isPrinted bool) []model.Path {
	isPrinted = isPrinted || p.whole
	_, isBoolean := defaultValue.(bool)
	var found []model.Path
	if p.tested && !p.inspected && len(p.named) == 0 && (isBoolean || !isPrinted) {
		found = append(found, path)
	}
	if p.any != nil {
		found = append(found, p.any.switches(append(slices.Clip(path), anyStep), nil, isPrinted)...)
		isPrinted = isPrinted || p.any.whole
	}
	for _, name := range slices.Sorted(maps.Keys(p.named)) {
		below := append(slices.Clip(path), name)
		found = append(found, p.named[name].switches(below, manifest.Get(defaultValue, name), isPrinted)...)
	}
	return found
}

var version = regexp.MustCompile(`^v?[1-9][0-9]*(\.[0-9]+)+$`)

func versionsIn(defaults map[string]any) []string {
	var paths []string
	manifest.EachLeaf(defaults, nil, func(path model.Path, leaf any) {
		if version.MatchString(manifest.String(leaf)) && path[len(path)-1] != "cpu" {
			paths = append(paths, path.String())
		}
	})
	return paths
}

// defaults returns those of the chart with those of its subcharts.
func (a *analysis) defaults() map[string]any {
	var layers []map[string]any
	for _, each := range slices.Backward(a.charts) {
		layers = append(layers, nest(each.path, each.Defaults))
	}
	return manifest.Merge(layers...)
}
