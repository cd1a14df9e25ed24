package findings

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/suggest"
)

// Subject is what a finding is about.
type Subject struct {
	Rule, Cluster, Addon, Object string
	// Written marks an Argo CD object that garboard did not generate, for which any rule can be ignored.
	Written bool
}

type entry struct {
	fleet.Ignore
	// object and cluster are nil when any will do.
	object, cluster glob.Glob
	// only is the cluster for which an addon's entry was evaluated.
	only map[string]bool
}

// Skip ignores rules for the whole run.
func (c *Collector) Skip(rules []string) { c.skipped = rules }

// UseIgnores takes in the ignore entries of a fleet and its addons, and reports those that are wrong.
func (c *Collector) UseIgnores(f *fleet.Fleet) {
	for _, ignore := range f.Ignore {
		c.addEntry(ignore, nil)
	}
	// An addon's entries are mostly the same on every cluster.
	clustersOf := map[[4]string]map[string]bool{}
	for _, cluster := range f.Clusters {
		for _, addon := range cluster.Enabled {
			for _, ignore := range addon.Ignore {
				key := [4]string{ignore.Addon, ignore.Rule, ignore.Object, ignore.Cluster}
				if clustersOf[key] == nil {
					clustersOf[key] = map[string]bool{}
					c.addEntry(ignore, clustersOf[key])
				}
				clustersOf[key][cluster.Name] = true
			}
		}
	}
}

func (c *Collector) addEntry(ignore fleet.Ignore, only map[string]bool) {
	problem := func(field string, severity model.Severity, message, hint string) {
		c.Add(model.Diagnostic{Rule: "schema", Severity: severity, Position: ignore.Origin.At(field), Addon: ignore.Addon, Message: message, Hint: hint})
	}
	if _, known := c.rules[ignore.Rule]; !known {
		hint := suggest.Hint(ignore.Rule, slices.Collect(maps.Keys(c.rules)))
		problem("rule", model.Error, fmt.Sprintf("there is no rule named %q", ignore.Rule), hint)
	}
	if slices.Contains([]string{"schema", "render", "lock", "stale", "dependency", "nondeterministic", "deletion"}, ignore.Rule) {
		problem("rule", model.Warning, ignore.Rule+" cannot be ignored, so this entry has no effect", "see `garboard rules "+ignore.Rule+"`")
	}
	compile := func(field, pattern string) glob.Glob {
		if pattern == "" {
			return nil
		}
		compiled, err := glob.Compile(pattern)
		if err != nil {
			problem(field, model.Error, fmt.Sprintf("%q is not a valid glob", pattern), "close its [ or {")
			return glob.MustCompile(glob.QuoteMeta(pattern))
		}
		return compiled
	}
	c.entries = append(c.entries, entry{ignore, compile("object", ignore.Object), compile("cluster", ignore.Cluster), only})
}

// Ignores reports whether the fleet or the command line accepts a finding.
func (c *Collector) Ignores(subject Subject) bool {
	if c.rules[subject.Rule].Mandatory && !subject.Written {
		return false
	}
	matches := func(pattern glob.Glob, value string) bool { return pattern == nil || argo.MatchGlob(pattern, value) }
	return slices.Contains(c.skipped, subject.Rule) || slices.ContainsFunc(c.entries, func(e entry) bool {
		return e.Rule == subject.Rule && (e.Addon == "" || e.Addon == subject.Addon && (subject.Cluster == "" || e.only[subject.Cluster])) &&
			matches(e.object, subject.Object) && matches(e.cluster, subject.Cluster)
	})
}

const commentPrefix = "garboard:ignore"

// IgnoredByComment reports whether the YAML document at a position has
// `# garboard:ignore RULE reason`. A comment without its reason is a finding of its own.
func (c *Collector) IgnoredByComment(rule string, at model.Position) bool {
	if at.File == "" || strings.HasSuffix(at.File, ".cue") {
		return false
	}
	lines := c.Lines(at.File)
	start := max(min(at.Line, len(lines))-1, 0)
	for start > 0 && !strings.HasPrefix(lines[start], "---") {
		start--
	}
	for n := start; n < len(lines) && (n == start || !strings.HasPrefix(lines[n], "---")); n++ {
		before, rest, found := strings.Cut(lines[n], commentPrefix)
		words := strings.Fields(rest)
		if !found || !strings.HasSuffix(strings.TrimSpace(before), "#") || len(words) == 0 || strings.TrimSuffix(words[0], ":") != rule {
			continue
		}
		if len(words) > 1 {
			return true
		}
		c.Add(model.Diagnostic{
			Rule: "schema", Position: model.Position{File: at.File, Line: n + 1, Column: len(before) + 1},
			Message: "ignoring " + rule + " needs a reason", Hint: fmt.Sprintf("# %s %s <why this is fine here>", commentPrefix, rule),
		})
	}
	return false
}

// ReportWritten adds a finding about a hand-written Argo CD object, unless it is
// ignored: a comment counts in the document at fault, and in the object's own.
func (c *Collector) ReportWritten(diagnostic model.Diagnostic, object model.Resource) {
	subject := Subject{Rule: diagnostic.Rule, Addon: diagnostic.Addon, Written: true}
	if object.Object != nil {
		subject.Object = object.String()
	}
	if len(diagnostic.Clusters) > 0 {
		subject.Cluster = diagnostic.Clusters[0]
	}
	if !c.Ignores(subject) && !c.IgnoredByComment(subject.Rule, diagnostic.Position) && !c.IgnoredByComment(subject.Rule, object.Origin.Position) {
		c.Add(diagnostic)
	}
}
