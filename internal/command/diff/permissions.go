package diff

import (
	"fmt"

	"github.com/gobwas/glob"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/ruleid"
)

type permission struct {
	model.Permission
	// glob is nil for a malformed pattern.
	glob     glob.Glob
	fromFlag bool
	used     bool
}

// permissions are the globs whose deletion is intended.
type permissions []*permission

func newPermissions(compiled Compiled) permissions {
	var all permissions
	for _, entry := range compiled.Fleet.AllowDelete {
		all = append(all, &permission{Permission: entry})
	}
	for _, pattern := range compiled.AllowDelete {
		all = append(all, &permission{Permission: model.Permission{Pattern: pattern}, fromFlag: true})
	}
	for _, each := range all {
		each.glob, _ = compileGlob(each.Pattern)
	}
	return all
}

// compileGlob keeps * within one segment, so that */web cannot reach another
// addon's StatefulSet/web. Alone, it means everything.
func compileGlob(pattern string) (glob.Glob, error) {
	if pattern == "*" {
		pattern = "**"
	}
	return glob.Compile(pattern, '/')
}

// CheckPattern fails for a malformed glob.
func CheckPattern(pattern string) error {
	if _, err := compileGlob(pattern); err != nil {
		return fmt.Errorf("%q is not a valid glob", pattern)
	}
	return nil
}

// allow reports whether the deletion of all the subjects is permitted, and marks the entries that match any as used.
func (p permissions) allow(subjects ...string) bool {
	all := true
	for _, subject := range subjects {
		allowed := false
		for _, each := range p {
			if each.glob != nil && argo.MatchGlob(each.glob, subject) {
				each.used = true
				allowed = true
			}
		}
		all = all && allowed
	}
	return all
}

// unused warns of the fleet's entries that permit nothing. A flag needs no warning, since it does not outlive its run.
func (p permissions) unused() []model.Diagnostic {
	var found []model.Diagnostic
	for _, each := range p {
		if each.used || each.fromFlag {
			continue
		}
		fault := "permits nothing now, and would let a later deletion through unseen"
		if each.glob == nil {
			fault = "permits nothing: it is not a valid glob"
		}
		found = append(found, model.Diagnostic{
			Rule:     ruleid.UnusedEntry.String(),
			Severity: model.Warning,
			Position: each.At,
			Message:  fmt.Sprintf("allowDelete entry %q %s", each.Pattern, fault),
			Hint:     "remove it; an entry has the form <cluster>/<addon> or <cluster>/<addon>/<Kind>/<name>",
		})
	}
	return found
}
