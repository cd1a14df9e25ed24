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
	"github.com/garboard/garboard/internal/suggest"
)

var rbacPolicy = rule{
	id: "rbac-policy", severity: model.Error,
	summary: "A line of `argocd-rbac-cm` that fails to load or can never match",
	doc: "One line with the wrong number of fields makes Argo CD reject the whole policy. A misspelt resource, action or effect is accepted and does nothing, " +
		"which for a `deny` leaves the door open. Lines are `p, subject, resource, action, object, effect` and `g, member, role`.",
	run: func(p *Pass) { p.eachObject(checkRBAC) },
}

func checkRBAC(object *model.Object) (found []finding) {
	if object.Kind != "ConfigMap" || object.Name != "argocd-rbac-cm" {
		return nil
	}
	data := manifest.StringMap(object.Body(), "data")
	for _, key := range slices.Sorted(maps.Keys(data)) {
		if !strings.HasPrefix(key, "policy.") || !strings.HasSuffix(key, ".csv") {
			continue
		}
		for line := range strings.Lines(data[key]) {
			if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
				continue
			}
			if problem, hint := checkPolicyLine(line, data["policy.matchMode"] == "regex"); problem != "" {
				found = append(found, finding{path: model.Path{"data", key}, text: line, hint: hint, message: fmt.Sprintf("%s: the line `%s` %s", key, line, problem)})
			}
		}
	}
	return found
}

var rbacActions = map[string][]string{
	"applications":       {"get", "create", "update", "delete", "sync", "override", "action", "action/group/Kind/name", "update/group/Kind/namespace/name", "delete/group/Kind/namespace/name"},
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

func checkPolicyLine(line string, regex bool) (problem, hint string) {
	const forms = "write `p, subject, resource, action, object, effect` or `g, member, role`"
	reader := csv.NewReader(strings.NewReader(line))
	reader.TrimLeadingSpace = true
	fields, err := reader.Read()
	switch {
	case err != nil:
		return "is not CSV, so the whole policy fails to load", "close its quotes"
	case (fields[0] != "p" || len(fields) != 6) && (fields[0] != "g" || len(fields) != 3):
		return "is neither a `p` line of 6 fields nor a `g` line of 3, so the whole policy fails to load", forms
	case slices.ContainsFunc(fields, func(field string) bool { return strings.HasSuffix(field, " ") }):
		return "has a space before a comma, which stays in the field, so it can never match", "remove the space"
	case strings.Contains(fields[len(fields)-1], " #"):
		return "ends in a comment, which stays in the last field, so it can never match", "put the comment on a line of its own"
	case fields[0] == "g":
		return "", ""
	}
	return checkPermission(fields[2], fields[3], fields[4], fields[5], regex)
}

func checkPermission(resource, action, object, effect string, regex bool) (problem, hint string) {
	matching := func(pattern string, values []string) []string {
		return slices.DeleteFunc(slices.Clone(values), func(value string) bool {
			if regex {
				matches, _ := regexp.MatchString(pattern, value)
				return !matches && pattern != "*"
			}
			compiled, err := glob.Compile(pattern)
			return err != nil || !argo.MatchGlob(compiled, value)
		})
	}
	oneOf := func(word string, known []string) string {
		return cmp.Or(suggest.Hint(word, known), "write one of: "+strings.Join(known, ", "))
	}
	all := slices.Sorted(maps.Keys(rbacActions))
	resources := matching(resource, all)
	var actions []string
	for _, each := range resources {
		actions = append(actions, rbacActions[each]...)
	}
	verb, _, hasTarget := strings.Cut(action, "/")
	switch {
	case effect != "allow" && effect != "deny":
		return fmt.Sprintf("has the effect %q, so it neither allows nor denies", effect), oneOf(effect, []string{"allow", "deny"})
	case len(resources) == 0:
		return fmt.Sprintf("names the resource %q, which does not exist, so it can never match", resource), oneOf(resource, all)
	case len(matching(action, actions)) == 0 && (!hasTarget || !slices.Contains(resources, "applications") || len(matching(verb, []string{"action", "update", "delete"})) == 0):
		return fmt.Sprintf("names the action %q, which %s do not have, so it can never match", action, resource), oneOf(action, slices.Compact(slices.Sorted(slices.Values(actions))))
	case !regex && slices.Contains([]string{"applications", "applicationsets", "logs", "exec"}, resource) && !strings.ContainsAny(object, "/*?[{"):
		return fmt.Sprintf("names the object %q without its project, so it can never match", object), fmt.Sprintf("write <project>/<application>, as in %s/*", object)
	}
	return "", ""
}
