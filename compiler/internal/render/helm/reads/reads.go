// Package reads works out which values a Helm chart can read, without rendering
// it. Analyze runs every branch of every template on terms that stand for any
// values at all, and notes the keys that are looked up. Where it loses track of
// a value it counts all of it as read, so it reports nothing when in doubt.
package reads

import (
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/render/helm/outline"
	"github.com/garboard/garboard/compiler/model"
)

// Reads is what a chart can read. It is plain data, and survives a trip through JSON.
type Reads struct {
	Values *Key `json:"values"`
	// Templated is set when the chart calls tpl, so that strings among the values can read other values.
	Templated bool `json:"templated,omitempty"`
	// Aliases holds the fields under which such a string may find the chart, as in .root.Values.
	Aliases []string `json:"aliases,omitempty"`
	// Idle holds the paths of the defaults that nothing reads, sorted.
	Idle []string `json:"idle,omitempty"`
	// Switches holds the paths of the values that the chart takes for true or false.
	Switches []model.Path `json:"switches,omitempty"`
	// Versions holds the paths of the defaults that are versions in quotes.
	Versions []string `json:"versions,omitempty"`
}

// Key is a value that is read.
type Key struct {
	// Whole is set when all that is below it counts as read.
	Whole bool `json:"whole,omitempty"`
	// Named holds the keys that are read by name, and Any what is read of every key or list item.
	Named map[string]*Key `json:"named,omitempty"`
	Any   *Key            `json:"any,omitempty"`
	// Loose is set when other keys may well be meant, at any depth, so that only misspellings count.
	Loose bool `json:"loose,omitempty"`
	// Chart marks the top of the values of a chart or subchart.
	Chart bool `json:"chart,omitempty"`
}

// Analyze returns what a chart can read. A chart that cannot be parsed, or is too much work, reads everything.
func Analyze(chart *outline.Chart) *Reads {
	a := newAnalysis()
	top := a.load(chart)
	top.values.child("global") // Helm reserves it
	a.runTemplates()
	if a.templated {
		a.runStrings()
		a.runUncalledHelpers()
	}
	reads := &Reads{Values: a.result(top), Templated: a.templated, Aliases: slices.Sorted(slices.Values(a.aliases))}
	var idle []string
	for _, each := range a.charts {
		for _, unread := range reads.search(nest(each.path, each.Defaults), nil) {
			idle = append(idle, unread.Path.String())
		}
	}
	slices.Sort(idle)
	reads.Idle = slices.Compact(idle)

	defaults := a.defaults()
	reads.Versions = versionsIn(defaults)
	if !a.gaveUp() {
		reads.Switches = top.values.switches(nil, defaults, false)
	}
	return reads
}

// mentions returns what templates among a user's values can read.
func mentions(texts, aliases []string) *Key {
	a := newAnalysis()
	a.aliases = slices.Clone(aliases)
	top := a.load(&outline.Chart{})
	for _, text := range texts {
		a.runString(text, top)
	}
	return a.result(top)
}

func (a *analysis) result(top *chart) *Key {
	if a.gaveUp() {
		return &Key{Whole: true}
	}
	return top.values.key(false)
}

// manyKeys is how many top-level keys a chart must read by name for a dump of
// all its values to be taken for a record of them, rather than their use.
const manyKeys = 20

func (p *place) key(isRecord bool) *Key {
	if p.isChart {
		isRecord = len(p.named) >= manyKeys
	}
	// Of a value that is only tested, or handed on, nothing is known.
	isLeaf := len(p.named) == 0 && p.any == nil && !p.isChart
	if p.whole || isLeaf || p.dumped && !isRecord {
		return &Key{Whole: true}
	}
	key := &Key{Loose: p.dumped, Chart: p.isChart}
	if len(p.named) > 0 {
		key.Named = make(map[string]*Key, len(p.named))
	}
	for name, child := range p.named {
		key.Named[name] = child.key(isRecord)
	}
	if p.any != nil {
		key.Any = p.any.key(isRecord)
	}
	// Globals are meant to be handed to charts that may not need them.
	if global := key.Named["global"]; global != nil && p.isChart {
		global.Loose = !global.Whole
	}
	return key
}

func nest(path []string, values map[string]any) map[string]any {
	for _, name := range slices.Backward(path) {
		values = map[string]any{name: values}
	}
	return values
}

// mayReadValues reports whether a string, run as a template, could read a value.
func mayReadValues(text string) bool {
	return strings.Contains(text, "{{") && (strings.Contains(text, "Values") || strings.Contains(text, "include"))
}

// eachTemplate visits the keys and strings in a value that could read a value if they were run.
func eachTemplate(value any, visit func(string)) {
	switch value := value.(type) {
	case string:
		if mayReadValues(value) {
			visit(value)
		}
	case []any:
		for _, item := range value {
			eachTemplate(item, visit)
		}
	case map[string]any:
		for key, item := range value {
			if mayReadValues(key) {
				visit(key)
			}
			eachTemplate(item, visit)
		}
	}
}
