package diag

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gobwas/glob"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/suggest"
)

// Ignore is an entry of a fleet's or an addon's `ignore`: it accepts the findings of one rule.
type Ignore struct {
	Rule   ruleid.ID `json:"rule"`
	Reason string    `json:"reason"`
	// Object and Cluster are globs. An empty one matches anything.
	Object  string `json:"object"`
	Cluster string `json:"cluster"`
	// Addon is set when the entry belongs to one.
	Addon  string       `json:"-"`
	Origin model.Origin `json:"-"`
}

// neverIgnored holds the rules that no entry of a fleet has any effect on.
var neverIgnored = []ruleid.ID{
	ruleid.Schema, ruleid.Render, ruleid.Lock, ruleid.Stale,
	ruleid.Dependency, ruleid.Nondeterministic, ruleid.Deletion,
}

type ignoreList struct {
	mutex sync.RWMutex
	// skipped holds the rules of --ignore.
	skipped []string
	entries map[ruleid.ID][]*ignoreEntry
}

type ignoreEntry struct {
	Ignore
	// objectGlob and clusterGlob are nil when anything matches.
	objectGlob  glob.Glob
	clusterGlob glob.Glob
	// clusters holds those on which the entry's addon has it.
	clusters map[string]bool
	// isUsed is set once it has accepted a finding.
	isUsed atomic.Bool
}

// Skip ignores some rules for the whole run.
func (c *Collector) Skip(rules []string) {
	c.ignores.mutex.Lock()
	defer c.ignores.mutex.Unlock()
	c.ignores.skipped = rules
}

// AddIgnores takes in the entries that an addon has on a cluster or, with no
// cluster, those of the fleet. It reports the wrong ones within the selection.
func (c *Collector) AddIgnores(cluster string, ignores []Ignore) {
	for _, ignore := range ignores {
		c.ignores.add(cluster, ignore)
		if c.Covers(cluster, ignore.Addon) {
			c.checkIgnore(ignore)
		}
	}
}

// add keeps one copy of an addon's entry, which is mostly the same on every cluster.
func (l *ignoreList) add(cluster string, ignore Ignore) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, known := range l.entries[ignore.Rule] {
		hasSameGlobs := known.Object == ignore.Object && known.Cluster == ignore.Cluster
		if cluster != "" && known.Addon == ignore.Addon && hasSameGlobs {
			known.clusters[cluster] = true
			return
		}
	}
	if l.entries == nil {
		l.entries = map[ruleid.ID][]*ignoreEntry{}
	}
	l.entries[ignore.Rule] = append(l.entries[ignore.Rule], &ignoreEntry{
		Ignore:      ignore,
		objectGlob:  compileGlob(ignore.Object),
		clusterGlob: compileGlob(ignore.Cluster),
		clusters:    map[string]bool{cluster: true},
	})
}

// compileGlob takes an invalid pattern, which checkIgnore reports, for plain text.
func compileGlob(pattern string) glob.Glob {
	if pattern == "" {
		return nil
	}
	compiled, err := glob.Compile(pattern)
	if err != nil {
		return glob.MustCompile(glob.QuoteMeta(pattern))
	}
	return compiled
}

func (c *Collector) checkIgnore(ignore Ignore) {
	report := func(field string, finding Finding) {
		finding.Rule = ruleid.Schema
		finding.At = ignore.Origin.At(field)
		finding.Subject = Subject{Addon: ignore.Addon, Fatal: true}
		c.Report(finding)
	}
	if _, known := c.rules[ignore.Rule]; !known {
		report("rule", c.unknownRule(ignore.Rule.String()))
	}
	if slices.Contains(neverIgnored, ignore.Rule) {
		report("rule", Finding{
			Severity: model.Warning,
			Message:  fmt.Sprintf("%s cannot be ignored, so this entry has no effect", ignore.Rule),
			Hint:     fmt.Sprintf("see `garboard rules %s`", ignore.Rule),
		})
	}
	for field, pattern := range map[string]string{"object": ignore.Object, "cluster": ignore.Cluster} {
		if _, err := glob.Compile(pattern); err != nil {
			report(field, Finding{Message: fmt.Sprintf("%q is not a valid glob", pattern), Hint: "close its [ or {"})
		}
	}
}

func (c *Collector) unknownRule(name string) Finding {
	var names []string
	for id := range c.rules {
		names = append(names, id.String())
	}
	return Finding{Message: fmt.Sprintf("there is no rule named %q", name), Correction: suggest.Correct(name, names)}
}

// mentions reports whether any entry is for a rule.
func (l *ignoreList) mentions(rule ruleid.ID) bool {
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	return len(l.entries[rule]) > 0
}

// accepts reports whether a finding is ignored on a cluster, which is "" if the finding names none.
func (l *ignoreList) accepts(finding Finding, cluster string, journal *openJournal) bool {
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	isAccepted := slices.Contains(l.skipped, finding.Rule.String())
	for _, entry := range l.entries[finding.Rule] {
		if entry.accepts(finding, cluster) {
			entry.isUsed.Store(true)
			journal.write(func() { journal.accepting[entry.id()] = true })
			isAccepted = true
		}
	}
	return isAccepted
}

func (e *ignoreEntry) accepts(finding Finding, cluster string) bool {
	isOwn := e.Addon == finding.Addon && (cluster == "" || e.clusters[cluster])
	return (e.Addon == "" || isOwn) && matches(e.objectGlob, finding.Object) && matches(e.clusterGlob, cluster)
}

func matches(pattern glob.Glob, value string) bool {
	return pattern == nil || argo.MatchGlob(pattern, value)
}

// Ignores reports whether the user accepts a finding on all of its clusters.
// Report asks that itself; this is for a rule that must know.
func (c *Collector) Ignores(finding Finding) bool {
	_, stands := c.withoutIgnored(finding)
	return !stands
}

func (c *Collector) withoutIgnored(finding Finding) (rest Finding, stands bool) {
	finding, stands = c.withPolicy(finding)
	if !stands {
		return finding, false
	}
	if finding.Fatal || c.rules[finding.Rule].Mandatory && !finding.Handwritten {
		return finding, true
	}
	rest, stands = onClusters(finding, func(cluster string) bool {
		return !c.ignores.accepts(finding, cluster, c.journal)
	})
	if !stands || c.hasIgnoreComment(finding.Rule, finding.At) || c.hasIgnoreComment(finding.Rule, finding.Document) {
		return rest, false
	}
	return rest, true
}
