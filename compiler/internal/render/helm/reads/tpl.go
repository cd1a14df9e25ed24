package reads

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Text reaches tpl by too many ways to follow. So in a chart that calls tpl at
// all, each string that could reach it is run: defaults, literals, and the
// files that the chart opens.

func (a *analysis) noteString(text string) {
	if mayReadValues(text) {
		a.current.strings[text] = true
	}
}

// noteFiles notes the files that a name or a glob may stand for.
func (a *analysis) noteFiles(owner *chart, name value) {
	for _, pattern := range name.literals() {
		if i := strings.IndexAny(string(pattern), "*?[{"); i >= 0 {
			pattern = pattern[:i] + hole
		}
		a.steps += len(owner.Files)
		for name, text := range owner.Files {
			if pattern.matches(name) {
				a.steps += len(text) / 1024
				a.noteString(text)
			}
		}
	}
}

func (a *analysis) runStrings() {
	for _, c := range a.charts {
		c.noteDefaults(c.Defaults, a.charts)
	}
	for _, c := range a.charts {
		// A string may open a file, which is another string.
		done := map[string]bool{}
		for len(done) < len(c.strings) && !a.gaveUp() {
			for _, text := range slices.Sorted(maps.Keys(c.strings)) {
				if !done[text] {
					done[text] = true
					a.runString(text, c)
				}
			}
		}
	}
}

// noteDefaults gives the strings among defaults to each chart that gets them.
func (c *chart) noteDefaults(defaults map[string]any, all []*chart) {
	eachTemplate(defaults, func(text string) { c.strings[text] = true })
	for _, subchart := range all {
		if subchart.parent == c {
			own, _ := defaults[subchart.Name].(map[string]any)
			subchart.noteDefaults(own, all)
			subchart.noteDefaults(map[string]any{"global": defaults["global"]}, all)
		}
	}
}

// mention matches a path such as .Values.a.b in text that does not parse.
var mention = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:\$\w*|\W)(\.Values(?:\.[A-Za-z_]\w*)*)`)
})

func (a *analysis) runString(text string, c *chart) {
	parsed := a.parse(text)
	if parsed == nil {
		// It may be a part of a template that is put together later.
		var actions strings.Builder
		for _, match := range mention().FindAllStringSubmatch(text, -1) {
			actions.WriteString("{{" + match[1] + "}}")
		}
		parsed = a.parse(actions.String())
	}
	dot := &table{createdAt: a.steps, bases: value{c.context}}
	for _, alias := range a.aliases {
		a.store(dot, value{literal(alias)}, value{c.context})
	}
	a.current = c
	a.use(a.run(parsed.tree, value{dot}))
	for _, name := range slices.Sorted(maps.Keys(parsed.defined)) {
		a.use(a.run(parsed.defined[name], value{dot}))
	}
}

// runUncalledHelpers follows the templates that nothing calls, as a string among the user's values may.
func (a *analysis) runUncalledHelpers() {
	a.guessing = true
	called := maps.Clone(a.active)
	for _, each := range a.templateFiles {
		// A library's helpers run with the values of the chart that uses it.
		a.current = each.chart
		for a.current.Library && a.current.parent != nil {
			a.current = a.current.parent
		}
		for _, name := range slices.Sorted(maps.Keys(each.defined)) {
			if _, ok := called[each.defined[name]]; !ok {
				a.use(a.follow(each.defined[name], value{a.current.context}))
			}
		}
	}
	a.guessing = false
}
