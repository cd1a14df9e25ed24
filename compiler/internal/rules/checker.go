package rules

import (
	"context"
	"sync"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/reference"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/memo"
	"github.com/garboard/garboard/internal/parallel"
	"github.com/garboard/garboard/internal/ruleid"
)

// Checker applies the rules throughout one run. It is safe for concurrent use.
type Checker struct {
	*checkerState
	collector *diag.Collector
	trace     *openTrace
}

// checkerState is what all the checkers of a run share. See Trace before adding what outlives a cluster.
type checkerState struct {
	rules    []rule
	policies []deployment.Policy

	// These hold the answers that many clusters share.
	verdicts         memo.Map[model.Digest, []verdict]
	permittedSources memo.Map[sourceQuestion, bool]
	unreadHints      memo.Map[unreadValue, finding]
	providers        providers
	podTemplates     memo.Map[model.Digest, []*kube.PodTemplate]
	drifts           memo.Map[model.Digest, []drift]
	reservations     memo.Map[model.Digest, []reservation]
	violations       memo.Map[securityQuestion, []securityViolation]
	numerals         memo.Map[numeralPlace, model.Numeral]
	numbersForText   memo.Map[model.Digest, []model.Path]
	placeholders     memo.Map[model.Digest, []placeholder]
	repeats          memo.Map[string, map[int][]manifest.Repeat]
	references       *reference.Reader
	absences         absences
	valueReaders     valueReaders
	windows          windowedProjects

	mutex sync.Mutex
	// held are the findings that wait for Finish.
	held []heldFinding
}

// verdict is what a rule of object scope has found.
type verdict struct {
	rule ruleid.ID
	finding
}

// NewChecker returns a checker that reports to collector. clock, which may be
// nil, says how long it remembers what it found in an object.
func NewChecker(
	collector *diag.Collector, policies []deployment.Policy, references *reference.Reader, clock *memo.Clock,
) *Checker {
	c := &checkerState{rules: all(), policies: policies, references: references}
	c.verdicts.Clock = clock
	c.permittedSources.Clock = clock
	c.unreadHints.Clock = clock
	c.podTemplates.Clock = clock
	c.drifts.Clock = clock
	c.reservations.Clock = clock
	c.violations.Clock = clock
	c.numerals.Clock = clock
	c.repeats.Clock = clock
	c.numbersForText.Clock = clock
	c.placeholders.Clock = clock
	return &Checker{checkerState: c, collector: collector}
}

// Cluster applies the rules of object and cluster scope. The checker keeps nothing of the index.
func (c *Checker) Cluster(ctx context.Context, index *deployment.Index) {
	references := sync.OnceValue(func() *reference.Index { return c.indexReferences(index) })
	checks := []func(){func() { c.checkObjects(ctx, index) }}
	for _, each := range c.rules {
		if each.cluster != nil {
			checks = append(checks, func() { each.cluster(clusterPass{pass{c, each.id}, index, ctx, references}) })
		}
	}
	parallel.Each(ctx, len(checks), func(i int) { checks[i]() })
}

func (c *Checker) checkObjects(ctx context.Context, index *deployment.Index) {
	parallel.Each(ctx, len(index.Items), func(i int) {
		item := index.Items[i]
		verdicts := c.verdicts.Get(item.Digest, func() []verdict { return c.judge(item.Object) })
		for _, each := range verdicts {
			if each.unless == nil || !each.unless(item) {
				pass{c, each.rule}.report(item, each.finding)
			}
		}
	})
}

func (c *Checker) judge(object *model.Object) []verdict {
	var verdicts []verdict
	for _, each := range c.rules {
		if each.object == nil {
			continue
		}
		for _, found := range each.object(object) {
			verdicts = append(verdicts, verdict{each.id, found})
		}
	}
	return verdicts
}

// Hub applies the rules of hub scope.
func (c *Checker) Hub(hub *deployment.Hub) {
	for _, each := range c.rules {
		if each.hub != nil {
			each.hub(hubPass{pass{c, each.id}, hub})
		}
	}
}

// Finish reports the findings that had to wait until every cluster was checked.
func (c *Checker) Finish() {
	c.absences.report(c)
	c.valueReaders.finish()
	c.joinBlocks()
	for _, each := range folded(c.held) {
		c.collector.Report(each)
	}
	c.held = nil
}
