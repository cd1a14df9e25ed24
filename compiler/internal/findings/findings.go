// Package findings collects the diagnostics of a run: it drops those that are
// ignored, merges those that recur across clusters, and sorts the rest.
package findings

import (
	"cmp"
	"slices"
	"sync"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/memo"
	"github.com/garboard/garboard/internal/secret"
)

// Collector is safe for concurrent use, once its ignores are set.
type Collector struct {
	space *workspace.Space
	rules map[string]model.Rule
	// entries are the fleet's ignores, and skipped the rules of --ignore.
	entries []entry
	skipped []string
	lines   memo.Map[string, []string]

	mutex       sync.Mutex
	found       map[identity]*merged
	environment bool
}

type identity struct {
	rule, message, addon, object string
	at                           model.Position
}

type merged struct {
	model.Diagnostic
	// first is the cluster whose hint and notes are kept.
	first string
}

// New returns a collector for findings about the files of a space.
func New(space *workspace.Space, rules []model.Rule) *Collector {
	c := &Collector{space: space, rules: map[string]model.Rule{}, found: map[identity]*merged{}}
	for _, rule := range rules {
		c.rules[rule.ID] = rule
	}
	return c
}

// Report adds a finding about what garboard generates, unless it is ignored.
func (c *Collector) Report(diagnostic model.Diagnostic) {
	if c.rules[diagnostic.Rule].Mandatory || len(diagnostic.Clusters) == 0 {
		if !c.Ignores(Subject{Rule: diagnostic.Rule, Addon: diagnostic.Addon, Object: diagnostic.Object}) {
			c.Add(diagnostic)
		}
		return
	}
	diagnostic.Clusters = slices.DeleteFunc(slices.Clone(diagnostic.Clusters), func(cluster string) bool {
		return c.Ignores(Subject{Rule: diagnostic.Rule, Addon: diagnostic.Addon, Object: diagnostic.Object, Cluster: cluster})
	})
	if len(diagnostic.Clusters) > 0 {
		c.Add(diagnostic)
	}
}

// AddFaults adds the faults in err. about gives their addon and clusters.
func (c *Collector) AddFaults(err error, about model.Diagnostic) {
	for _, each := range diag.All(err) {
		diagnostic := about
		diagnostic.Rule, diagnostic.Position = cmp.Or(each.Rule.String(), "render"), each.At.Or(about.Position)
		diagnostic.Message, diagnostic.Hint, diagnostic.Notes = each.Message, each.Hint, each.Notes
		c.Add(diagnostic)
		c.mutex.Lock()
		c.environment = c.environment || each.Cause == model.CauseEnvironment
		c.mutex.Unlock()
	}
}

// Add adds a finding that nothing can ignore. Its severity defaults to its rule's.
func (c *Collector) Add(diagnostic model.Diagnostic) {
	diagnostic.Severity = cmp.Or(diagnostic.Severity, c.rules[diagnostic.Rule].Severity, model.Error)
	key := identity{diagnostic.Rule, diagnostic.Message, diagnostic.Addon, diagnostic.Object, diagnostic.Position}
	next := &merged{Diagnostic: diagnostic}
	if next.Clusters = slices.Clone(diagnostic.Clusters); len(next.Clusters) > 0 {
		next.first = slices.Min(next.Clusters)
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if known := c.found[key]; known != nil {
		clusters := append(known.Clusters, next.Clusters...) //nolint:gocritic // known owns the slice, and gives it up
		// The choice must not depend on which goroutine came first.
		if cmp.Or(cmp.Compare(known.first, next.first), cmp.Compare(known.Hint, next.Hint)) <= 0 {
			next = known
		}
		next.Clusters = clusters
	}
	c.found[key] = next
}

// Failed reports whether there is an error.
func (c *Collector) Failed() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, each := range c.found {
		if each.Severity == model.Error {
			return true
		}
	}
	return false
}

// EnvironmentFailed reports whether an error lies with the machine or the network.
func (c *Collector) EnvironmentFailed() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.environment
}

// Sorted returns the findings by place, each with its source line.
func (c *Collector) Sorted() []model.Diagnostic {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	diagnostics := make([]model.Diagnostic, 0, len(c.found))
	for _, each := range c.found {
		diagnostics = append(diagnostics, c.finish(each.Diagnostic))
	}
	slices.SortFunc(diagnostics, func(a, b model.Diagnostic) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Rule, b.Rule),
			cmp.Compare(a.Message, b.Message), cmp.Compare(a.Addon, b.Addon), cmp.Compare(a.Object, b.Object))
	})
	return diagnostics
}

func (c *Collector) finish(diagnostic model.Diagnostic) model.Diagnostic {
	diagnostic.Clusters = slices.Compact(slices.Sorted(slices.Values(diagnostic.Clusters)))
	diagnostic.Message, diagnostic.Hint = secret.Mask(diagnostic.Message), secret.Mask(diagnostic.Hint)
	diagnostic.Excerpt = c.excerpt(diagnostic.Position)
	if diagnostic.Rule == "plaintext-secret" {
		diagnostic.Excerpt = withoutValue(diagnostic.Excerpt, diagnostic.Column)
	}
	diagnostic.Notes = slices.Clone(diagnostic.Notes)
	for i, note := range diagnostic.Notes {
		diagnostic.Notes[i].Message, diagnostic.Notes[i].Excerpt = secret.Mask(note.Message), c.excerpt(note.Position)
	}
	if c.rules[diagnostic.Rule].Mandatory && slices.ContainsFunc(c.entries, func(e entry) bool { return e.Rule == diagnostic.Rule }) {
		diagnostic.Notes = append(diagnostic.Notes, model.Note{Message: diagnostic.Rule + " cannot be ignored in what garboard generates"})
	}
	return diagnostic
}
