package diag

import (
	"slices"

	"github.com/garboard/garboard/compiler/model"
)

// Excuse makes warnings of the errors that are confined to what is held, both those that were reported and those
// that will be. isHeld gets "" for a cluster or addon that an error does not name, and is never called concurrently.
// Nil ends it for later findings.
func (c *Collector) Excuse(isHeld func(cluster, addon string) bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.isHeld = isHeld
	c.addAgain()
}

// addExcused adds an error as a warning where it is held. It returns the rest of the finding, and whether any remains.
func (c *Collector) addExcused(finding Finding) (Finding, bool) {
	if c.isHeld == nil || finding.Severity != model.Error {
		return finding, true
	}
	warning, isExcused := onClusters(finding, func(cluster string) bool { return c.isHeld(cluster, finding.Addon) })
	if !isExcused {
		return finding, true
	}
	warning.Severity = model.Warning
	note := model.Note{Message: "this is an error in what is held, whose files stay as they are"}
	warning.Notes = append(slices.Clip(warning.Notes), note)
	c.add(warning)

	return onClusters(finding, func(cluster string) bool {
		return cluster != "" && !slices.Contains(warning.Clusters, cluster)
	})
}
