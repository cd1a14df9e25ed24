package diag

import (
	"cmp"
	"slices"
	"sync"

	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/edit"
	"github.com/garboard/garboard/internal/memo"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/secret"
)

// Collector gathers the findings of one run. It is safe for concurrent use.
type Collector struct {
	*collection
	journal *openJournal
}

// collection is what all the collectors of a run share.
type collection struct {
	space     *workspace.Space
	rules     map[ruleid.ID]model.Rule
	lines     memo.Map[string, []string]
	documents memo.Map[string, *edit.Document]
	ignores   ignoreList
	policy    Policy

	mutex sync.Mutex
	// covers is nil when the run has no selection.
	covers func(cluster, addon string) bool
	// isHeld is nil when no error is excused.
	isHeld func(cluster, addon string) bool
	found  map[identity]*merged
	failed bool
}

// identity is the same for one finding on every cluster that has it.
type identity struct {
	rule     ruleid.ID
	severity model.Severity
	at       model.Position
	message  string
	addon    string
	object   string
}

// merged is a finding with all the clusters on which it was made.
type merged struct {
	Finding
	// firstCluster is the one whose hint and notes are kept.
	firstCluster string
}

// NewCollector returns a collector for findings about the files of a space.
func NewCollector(space *workspace.Space, rules []model.Rule) *Collector {
	c := &collection{space: space, rules: map[ruleid.ID]model.Rule{}, found: map[identity]*merged{}}
	for _, rule := range rules {
		c.rules[ruleid.ID(rule.ID)] = rule
	}
	return &Collector{collection: c}
}

// Report adds a finding, less the clusters on which it is ignored or not selected.
func (c *Collector) Report(finding Finding) {
	finding.Rule = cmp.Or(finding.Rule, ruleid.Render)
	finding.Severity = cmp.Or(finding.Severity, c.rules[finding.Rule].Severity, model.Error)
	finding, stands := c.withoutIgnored(finding)
	if !stands {
		return
	}
	if finding.OmitsObject {
		finding.Object = ""
	}
	c.journal.write(func() { c.journal.findings = append(c.journal.findings, finding) })
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.add(finding)
}

// ReportFatal reports the findings in err, which may be nil, as ones that leave the output incomplete.
func (c *Collector) ReportFatal(err error, about Subject) {
	about.Fatal = true
	for _, finding := range All(err) {
		finding.Subject = about
		c.Report(finding)
	}
}

// add merges a finding with those that equal it. The caller holds the mutex.
func (c *Collector) add(finding Finding) {
	finding, stands := c.addExcused(finding)
	if !stands {
		return
	}
	if c.covers != nil {
		var selected bool
		finding, selected = onClusters(finding, func(cluster string) bool { return c.covers(cluster, finding.Addon) })
		if !selected {
			return
		}
	}
	c.failed = c.failed || finding.Severity == model.Error

	next := &merged{Finding: finding}
	next.Clusters = slices.Clone(finding.Clusters)
	if len(next.Clusters) > 0 {
		next.firstCluster = slices.Min(next.Clusters)
	}
	key := identity{finding.Rule, finding.Severity, finding.At, finding.Message, finding.Addon, finding.Object}
	known := c.found[key]
	if known == nil {
		c.found[key] = next
		return
	}
	known.Clusters = append(known.Clusters, next.Clusters...)
	known.Extent.OtherLines = max(known.Extent.OtherLines, next.Extent.OtherLines)
	known.Extent.OtherSubjects = max(known.Extent.OtherSubjects, next.Extent.OtherSubjects)
	// Which hint is kept must not depend on which goroutine came first.
	if cmp.Or(cmp.Compare(next.firstCluster, known.firstCluster), cmp.Compare(next.Hint, known.Hint)) < 0 {
		next.Clusters = known.Clusters
		next.Extent = known.Extent
		c.found[key] = next
	}
}

// onClusters returns a finding on those of its clusters that keep accepts, and
// whether it still stands. For a finding that names none, keep is asked about "".
func onClusters(finding Finding, keep func(cluster string) bool) (Finding, bool) {
	if len(finding.Clusters) == 0 {
		return finding, keep("")
	}
	finding.Clusters = slices.DeleteFunc(slices.Clone(finding.Clusters), func(cluster string) bool {
		return !keep(cluster)
	})
	return finding, len(finding.Clusters) > 0
}

// Limit drops the findings outside a selection, both those that were reported
// and those that will be. covers gets "" for a cluster or addon that a finding does not name.
func (c *Collector) Limit(covers func(cluster, addon string) bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.covers = covers
	c.addAgain()
}

// addAgain judges the findings so far afresh. The caller holds the mutex.
func (c *Collector) addAgain() {
	earlier := c.found
	c.found = map[identity]*merged{}
	c.failed = false
	for _, each := range earlier {
		c.add(each.Finding)
	}
}

// Clear drops the findings so far.
func (c *Collector) Clear() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	clear(c.found)
	c.failed = false
}

// Covers reports whether findings about an addon on a cluster count in this run.
func (c *Collector) Covers(cluster, addon string) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.covers == nil || c.covers(cluster, addon)
}

// Failed reports whether there is an error.
func (c *Collector) Failed() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.failed
}

// Findings returns what stands, sorted by place, with secrets masked.
func (c *Collector) Findings() []Finding {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	findings := make([]Finding, 0, len(c.found))
	for _, each := range c.found {
		findings = append(findings, c.finish(each.Finding))
	}
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(
			cmp.Compare(a.At.File, b.At.File),
			cmp.Compare(a.At.Line, b.At.Line),
			cmp.Compare(a.At.Column, b.At.Column),
			cmp.Compare(a.Rule, b.Rule),
			cmp.Compare(a.Message, b.Message),
			cmp.Compare(a.Addon, b.Addon),
			cmp.Compare(a.Object, b.Object),
			cmp.Compare(a.Severity, b.Severity),
		)
	})
	return findings
}

func (c *Collector) finish(finding Finding) Finding {
	finding.Clusters = slices.Compact(slices.Sorted(slices.Values(finding.Clusters)))
	finding.Message = secret.Mask(finding.Message)
	finding.Hint = secret.Mask(cmp.Or(finding.Hint, finding.Correction.Hint()))
	finding.Notes = slices.Clone(finding.Notes)
	for i, note := range finding.Notes {
		finding.Notes[i].Message = secret.Mask(note.Message)
	}
	if c.rules[finding.Rule].Mandatory && c.ignores.mentions(finding.Rule) {
		note := model.Note{Message: finding.Rule.String() + " cannot be ignored in what garboard generates"}
		finding.Notes = append(finding.Notes, note)
	}
	return finding
}
