package reads

import (
	"maps"
	"slices"
	"text/template/parse"
)

const (
	// maxSteps bounds the work on one chart, in nodes followed and terms handled.
	maxSteps           = 5_000_000
	comparisonsPerStep = 16
	// maxRecursion is how many calls of one template are followed within each other.
	maxRecursion = 2
)

// analysis is the state of following one chart and its subcharts.
type analysis struct {
	charts []*chart
	// programs holds the template files in the order in which Helm runs them.
	programs []program
	parsed   map[string]*source
	// current is the chart whose template is being followed.
	current *chart
	// active counts the calls of each template that are under way, and has a key for each that was ever called.
	active map[*parse.Tree]int
	calls  map[callKey]callResult

	steps, walks int
	// changes counts the changes to maps, and oldestChanged is the birth of the oldest map that the current loop changed.
	changes, oldestChanged int
	// guessing is set while following a call that may never be made so. It cannot then use all the values at once.
	guessing bool

	templated bool
	aliases   []string
}

type callKey struct {
	tree     *parse.Tree
	chart    *chart
	argument term
	guessing bool
}

type callResult struct {
	output  value
	changes int
}

func newAnalysis() *analysis {
	return &analysis{parsed: map[string]*source{}, active: map[*parse.Tree]int{}, calls: map[callKey]callResult{}}
}

func (a *analysis) gaveUp() bool { return a.steps > maxSteps }

func (a *analysis) giveUp() { a.steps = maxSteps + 1 }

func (a *analysis) runTemplates() {
	for _, each := range a.programs {
		if each.isRendered {
			a.current = each.chart
			a.use(a.follow(each.tree, value{each.chart.context}))
		}
	}
}

// include follows every template that a name may stand for.
func (a *analysis) include(name, argument value) value {
	var output value
	found := false
	for _, pattern := range name.literals() {
		names := []string{string(pattern)}
		if !pattern.isExact() {
			names = slices.DeleteFunc(slices.Sorted(maps.Keys(a.charts[0].defined)), func(name string) bool { return !pattern.matches(name) })
			a.steps += len(a.charts[0].defined)
		}
		guessing := a.guessing
		if pattern == unknown {
			// The user names it. Any template may read through .Values, and a wrong guess must not hide every typo.
			a.handOver(argument)
			if guessing {
				continue
			}
			a.guessing = true
		}
		for _, name := range names {
			for _, tree := range a.definitions(name) {
				output, found = a.union(output, a.follow(tree, argument)), true
			}
		}
		a.guessing = guessing
	}
	if !found {
		a.handOver(argument)
		return scalar()
	}
	return output
}

// definitions returns the template of a name that wins, and the one that does when other subcharts are off.
func (a *analysis) definitions(name string) []*parse.Tree {
	winner, own := a.charts[0].defined[name], a.current.defined[name]
	switch {
	case winner == nil:
		return nil
	case own == nil || own == winner:
		return []*parse.Tree{winner}
	}
	return []*parse.Tree{winner, own}
}

// follow runs a template, unless it has run on the same argument and no map has changed since.
func (a *analysis) follow(tree *parse.Tree, argument value) value {
	if a.active[tree] >= maxRecursion {
		a.handOver(argument)
		return scalar()
	}
	key := callKey{tree: tree, chart: a.current, guessing: a.guessing}
	if len(argument) == 1 {
		key.argument = argument[0]
		if known, ok := a.calls[key]; ok && known.changes == a.changes {
			return known.output
		}
	}
	changes := a.changes
	a.active[tree]++
	output := a.run(tree, argument)
	a.active[tree]--
	if len(argument) == 1 && isAllValues(argument[0]) {
		a.calls[key] = callResult{output, changes}
	}
	return output
}
