package diag

import (
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
)

// Level is what a user sets a rule to: a severity, or Off.
type Level string

// Off silences a rule.
const Off Level = "off"

// Policy is what a hand-written repository says about its findings.
type Policy struct {
	Levels map[ruleid.ID]Level
	// Excludes reports whether the findings in a file are dropped. It may be nil.
	Excludes func(file string) bool
}

// SetPolicy applies a policy to the findings that follow. Call it before any work starts.
func (c *Collector) SetPolicy(policy Policy) { c.policy = policy }

// withPolicy returns a finding at the user's level, and whether it stands.
func (c *Collector) withPolicy(finding Finding) (Finding, bool) {
	if finding.Fatal {
		return finding, true
	}
	level := c.policy.Levels[finding.Rule]
	if level == Off || c.policy.Excludes != nil && c.policy.Excludes(finding.At.File) {
		return finding, false
	}
	if level != "" {
		finding.Severity = model.Severity(level)
	}
	return finding, true
}
