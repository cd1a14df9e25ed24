package diag

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/suggest"
	"github.com/garboard/garboard/internal/words"
)

// reportedAtTimes holds the rules whose findings depend on the command, the selection or the hydrated branch.
var reportedAtTimes = []ruleid.ID{
	ruleid.ImmutableChange, ruleid.MovedObject, ruleid.ScaleDown, ruleid.Stranded, ruleid.SpokeRole,
	ruleid.Baseline, ruleid.WebhookLimit, ruleid.UnverifiedCommit, ruleid.UnusedEntry, ruleid.NotChecked,
}

// ReportUnusedIgnores reports the entries that have accepted no finding. Call it
// last, and only if the run has rendered all of the fleet, whose clusters it is given.
func (c *Collector) ReportUnusedIgnores(clusters []string) {
	unused := c.ignores.unused()
	// Until a fleet has a cluster, most rules have nothing to look at.
	if len(unused) == 0 || len(clusters) == 0 {
		return
	}
	standing := c.Findings()
	hasFailed := c.Failed()
	for _, entry := range unused {
		if _, isKnown := c.rules[entry.Rule]; !isKnown || slices.Contains(neverIgnored, entry.Rule) {
			continue // checkIgnore has reported it
		}
		finding := entry.explainUnused(clusters, standing)
		// An error may have kept the rule from running.
		mayBeUsed := hasFailed || slices.Contains(reportedAtTimes, entry.Rule)
		if !mayBeUsed || finding.Correction.Meant != "" {
			c.Report(finding)
		}
	}
}

// unused returns the entries that have accepted nothing. One line may give an entry to many addons,
// and is in use if any of them needs it.
func (l *ignoreList) unused() []*ignoreEntry {
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	var unused []*ignoreEntry
	for _, entries := range l.entries {
		for _, entry := range entries {
			isUsedCopy := func(other *ignoreEntry) bool {
				return other.isUsed.Load() && (other == entry || other.Origin.At("rule") == entry.Origin.At("rule"))
			}
			if !entry.isUsed.Load() && !slices.ContainsFunc(entries, isUsedCopy) {
				unused = append(unused, entry)
			}
		}
	}
	return unused
}

func (e *ignoreEntry) explainUnused(clusters []string, standing []Finding) Finding {
	finding := Finding{
		Rule:    ruleid.UnusedEntry,
		At:      e.Origin.At("rule"),
		Message: fmt.Sprintf("this entry ignores no finding of %s", e.Rule),
		Hint:    "remove it, or it will hide a later mistake",
	}
	var objects []string
	for _, other := range standing {
		if other.Rule == e.Rule && other.Object != "" && (e.Addon == "" || e.Addon == other.Addon) {
			objects = append(objects, other.Object)
		}
	}
	objects = lists.SortedSet(objects)

	blame := func(field string, correction suggest.Correction, otherHint string) {
		finding.At = e.Origin.At(field)
		finding.Correction = correction
		finding.Hint = cmp.Or(correction.Hint(), otherHint)
	}
	hasCluster := slices.ContainsFunc(clusters, func(name string) bool { return matches(e.clusterGlob, name) })
	hasObject := slices.ContainsFunc(objects, func(name string) bool { return matches(e.objectGlob, name) })
	switch {
	case e.Cluster != "" && !hasCluster:
		finding.Message += fmt.Sprintf(": no cluster matches %q", e.Cluster)
		blame("cluster", suggest.CorrectSlip(e.Cluster, clusters), "the fleet has "+words.List(clusters))
	case len(objects) > 0 && !hasObject:
		finding.Message += fmt.Sprintf(": none is about %q", e.Object)
		blame("object", suggest.Correct(e.Object, objects), "the rule reports "+words.List(objects))
	}
	return finding
}
