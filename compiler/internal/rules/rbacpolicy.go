package rules

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/suggest"
)

var rbacPolicy = rule{
	id:       ruleid.RBACPolicy,
	severity: model.Error,
	summary:  "A line of `argocd-rbac-cm` that fails to load or can never match",
	doc: "One line with the wrong number of fields makes Argo CD reject the whole policy. " +
		"A misspelt resource, action or effect is accepted and does nothing, " +
		"which for a `deny` leaves the door open. " +
		"Lines are `p, subject, resource, action, object, effect` and `g, member, role`.",
	object: checkRBAC,
}

func checkRBAC(object *model.Object) []finding {
	if object.Kind != "ConfigMap" || object.Name != "argocd-rbac-cm" {
		return nil
	}
	var found []finding
	data := manifest.StringMap(object.Body(), "data")
	usesRegex := data["policy.matchMode"] == "regex"
	for _, key := range slices.Sorted(maps.Keys(data)) {
		if !strings.HasPrefix(key, "policy.") || !strings.HasSuffix(key, ".csv") {
			continue
		}
		for line := range strings.Lines(data[key]) {
			line = strings.TrimSpace(line)
			if line == "" || line[0] == '#' {
				continue
			}
			if problem, hint := checkPolicyLine(line, usesRegex); problem != "" {
				found = append(found, finding{
					path:    model.Path{"data", key},
					line:    line,
					message: sayf("%s: the line `%s` %s", key, line, problem),
					hint:    hint,
				})
			}
		}
	}
	return found
}

var rbacActions = map[string][]string{
	"applications": {
		"get", "create", "update", "delete", "sync", "override", "action",
		"action/group/Kind/name", "update/group/Kind/namespace/name", "delete/group/Kind/namespace/name",
	},
	"applicationsets":    {"get", "create", "update", "delete"},
	"clusters":           {"get", "create", "update", "delete"},
	"repositories":       {"get", "create", "update", "delete"},
	"write-repositories": {"get", "create", "update", "delete"},
	"projects":           {"get", "create", "update", "delete"},
	"certificates":       {"get", "create", "update", "delete"},
	"gpgkeys":            {"get", "create", "delete"},
	"accounts":           {"get", "update"},
	"logs":               {"get"},
	"exec":               {"create"},
	"extensions":         {"invoke"},
}

// projectScopedResources are those whose objects are written as <project>/<application>.
var projectScopedResources = []string{"applications", "applicationsets", "logs", "exec"}

const neverMatches = "so it can never match"

func checkPolicyLine(line string, usesRegex bool) (problem, hint string) {
	reader := csv.NewReader(strings.NewReader(line))
	reader.TrimLeadingSpace = true
	fields, err := reader.Read()
	if err != nil {
		return "is not CSV, so the whole policy fails to load", "close its quotes"
	}
	isPermission := fields[0] == "p" && len(fields) == 6
	isMembership := fields[0] == "g" && len(fields) == 3
	switch {
	case !isPermission && !isMembership:
		return "is neither a `p` line of 6 fields nor a `g` line of 3, so the whole policy fails to load",
			"write `p, subject, resource, action, object, effect` or `g, member, role`"
	case slices.ContainsFunc(fields, func(field string) bool { return strings.HasSuffix(field, " ") }):
		return "has a space before a comma, which stays in the field, " + neverMatches, "remove the space"
	case strings.Contains(fields[len(fields)-1], " #"):
		return "ends in a comment, which stays in the last field, " + neverMatches,
			"put the comment on a line of its own"
	case isMembership:
		return "", ""
	}
	return permission{fields[2], fields[3], fields[4], fields[5], usesRegex}.check()
}

// permission is a `p` line.
type permission struct {
	resource, action, object, effect string
	usesRegex                        bool
}

func (p permission) check() (problem, hint string) {
	allResources := slices.Sorted(maps.Keys(rbacActions))
	resources := p.matching(p.resource, allResources)
	var actions []string
	for _, resource := range resources {
		actions = append(actions, rbacActions[resource]...)
	}
	slices.Sort(actions)
	lacksProject := !p.usesRegex && !strings.ContainsAny(p.object, "/*?[{")

	switch {
	case p.effect != "allow" && p.effect != "deny":
		return fmt.Sprintf("has the effect %q, so it neither allows nor denies", p.effect),
			nearestOrAll(p.effect, []string{"allow", "deny"})
	case len(resources) == 0:
		return fmt.Sprintf("names the resource %q, which does not exist, %s", p.resource, neverMatches),
			nearestOrAll(p.resource, allResources)
	case len(p.matching(p.action, actions)) == 0 && !p.actsOnObjects(resources):
		return fmt.Sprintf("names the action %q, which %s do not have, %s", p.action, p.resource, neverMatches),
			nearestOrAll(p.action, slices.Compact(actions))
	case lacksProject && slices.Contains(projectScopedResources, p.resource):
		return fmt.Sprintf("names the object %q without its project, %s", p.object, neverMatches),
			fmt.Sprintf("write <project>/<application>, as in %s/*", p.object)
	}
	return "", ""
}

// actsOnObjects reports whether the action is about an Application's objects, as in delete/*/Pod/*/*.
func (p permission) actsOnObjects(resources []string) bool {
	verb, _, hasTarget := strings.Cut(p.action, "/")
	verbs := p.matching(verb, []string{"action", "update", "delete"})
	return hasTarget && slices.Contains(resources, "applications") && len(verbs) > 0
}

// matching returns the values that a pattern of the line matches.
func (p permission) matching(pattern string, values []string) []string {
	return slices.DeleteFunc(slices.Clone(values), func(value string) bool {
		if p.usesRegex {
			matches, _ := regexp.MatchString(pattern, value)
			return !matches && pattern != "*"
		}
		compiled, err := glob.Compile(pattern)
		return err != nil || !argo.MatchGlob(compiled, value)
	})
}

func nearestOrAll(word string, known []string) string {
	return cmp.Or(suggest.Hint(word, known), "write one of: "+strings.Join(known, ", "))
}
