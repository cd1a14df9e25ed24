package diag

import (
	"fmt"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
)

const commentPrefix = "garboard:ignore"

// hasIgnoreComment reports whether the YAML document at a position has
// `# garboard:ignore RULE reason`. A comment without its reason is a finding of its own.
func (c *Collector) hasIgnoreComment(rule ruleid.ID, at model.Position) bool {
	if at.File == "" || strings.HasSuffix(at.File, ".cue") {
		return false
	}
	lines := c.Lines(at.File)
	start, end := documentAround(lines, at.Line)
	for n := start; n < end; n++ {
		before, rest, found := strings.Cut(lines[n], commentPrefix)
		if !found || !strings.HasSuffix(strings.TrimSpace(before), "#") {
			continue
		}
		words := strings.Fields(rest)
		if len(words) == 0 {
			continue
		}
		comment := model.Position{File: at.File, Line: n + 1, Column: len(before) + 1}
		if named := strings.TrimSuffix(words[0], ":"); named != rule.String() {
			c.checkCommentRule(named, rule, comment)
			continue
		}
		if len(words) > 1 {
			return true
		}
		c.Report(Finding{
			Rule:    ruleid.Schema,
			At:      comment,
			Message: fmt.Sprintf("ignoring %s needs a reason", rule),
			Hint:    fmt.Sprintf("# %s %s <why this is fine here>", commentPrefix, rule),
			Subject: Subject{Fatal: true},
		})
	}
	return false
}

// checkCommentRule reports a comment that names no rule, and so fails to ignore the one at hand.
func (c *Collector) checkCommentRule(named string, atHand ruleid.ID, at model.Position) {
	// Reporting the comment looks at the comment again.
	if _, isKnown := c.rules[ruleid.ID(named)]; isKnown || atHand == ruleid.UnusedEntry {
		return
	}
	finding := c.unknownRule(named)
	finding.Rule = ruleid.UnusedEntry
	finding.At = at
	c.Report(finding)
}

// documentAround returns the indexes between which lies the YAML document that holds a line.
func documentAround(lines []string, line int) (start, end int) {
	start = max(min(line, len(lines))-1, 0)
	end = min(start+1, len(lines))
	for start > 0 && !strings.HasPrefix(lines[start], "---") {
		start--
	}
	for end < len(lines) && !strings.HasPrefix(lines[end], "---") {
		end++
	}
	return start, end
}
