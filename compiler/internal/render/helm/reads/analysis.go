package reads

import "text/template/parse"

const (
	// maxSteps bounds the work on one chart, in nodes followed and terms handled.
	maxSteps           = 3_000_000
	comparisonsPerStep = 16
)

// analysis is the state of following one chart and its subcharts.
type analysis struct {
	charts []*chart
	// templateFiles holds the template files in the order in which Helm runs them.
	templateFiles []templateFile
	parsed        map[string]*source
	// current is the chart whose template is being followed.
	current *chart
	// active counts the calls of each template that are under way, and has a key for each that was ever called.
	active map[*parse.Tree]int
	calls  map[callKey]callResult
	// termIDs tells apart the places and shared maps in the key of a call.
	termIDs map[term]int

	// steps measures the work so far, and serves as a clock. walks numbers the walks over values.
	steps, walks int
	// sharedChanges counts the changes to maps that any template can see.
	sharedChanges int
	// oldestChanged is the createdAt of the oldest map that the current loop or call has changed.
	oldestChanged int
	// guessing is set while following a call that the chart may never make.
	// Such a call does not count as using all the values at once.
	guessing bool

	// templated and aliases become the fields of Reads with those names.
	templated bool
	aliases   []string
}

func newAnalysis() *analysis {
	return &analysis{
		parsed:  map[string]*source{},
		active:  map[*parse.Tree]int{},
		calls:   map[callKey]callResult{},
		termIDs: map[term]int{},
	}
}

func (a *analysis) gaveUp() bool { return a.steps > maxSteps }

func (a *analysis) giveUp() { a.steps = maxSteps + 1 }

func (a *analysis) runTemplates() {
	for _, each := range a.templateFiles {
		if each.isRendered {
			a.current = each.chart
			a.use(a.follow(each.tree, value{each.chart.context}))
		}
	}
}
