package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/words"
)

// grant is one entry of a project's list: its patterns, and how to name it.
type grant struct {
	patterns []string
	label    string
}

// denies reports whether the entry takes rights away.
func (g grant) denies() bool {
	return slices.ContainsFunc(g.patterns, func(pattern string) bool { return strings.HasPrefix(pattern, "!") })
}

func (g grant) isEverything() bool {
	return strings.Trim(strings.Join(g.patterns, ""), "*") == "" && g.patterns[len(g.patterns)-1] != ""
}

// covers reports whether the entry plainly matches all that another does. In doubt it does not.
func (g grant) covers(other grant) bool {
	if g.denies() || other.denies() {
		return slices.Equal(g.patterns, other.patterns)
	}
	for i, pattern := range g.patterns {
		inner := other.patterns[i]
		if pattern == inner || pattern == "*" || inner == "" {
			continue
		}
		if wider, err := glob.Compile(pattern, '/'); err != nil || strings.ContainsAny(inner, "*?[{") || !wider.Match(inner) {
			return false
		}
	}
	return true
}

func grants(project map[string]any, list string) []grant {
	var found []grant
	for _, item := range manifest.List(project, "spec", list) {
		field := func(name string) string { return manifest.String(item, name) }
		switch text, isText := item.(string); {
		case isText:
			found = append(found, grant{[]string{text}, text})
		case list == "destinations":
			found = append(found, grant{
				[]string{field("server"), field("name"), field("namespace")},
				field("namespace") + " on " + cmp.Or(field("server"), field("name")),
			})
		default:
			// The core group has an empty name, which must not read as "not stated".
			group := cmp.Or(field("group"), "core")
			label := strings.TrimSpace(strings.TrimPrefix(group+"/", "core/") + field("kind") + " " + field("name"))
			found = append(found, grant{[]string{group, field("kind"), cmp.Or(field("name"), "*")}, label})
		}
	}
	if list == "namespaceResourceWhitelist" && manifest.Get(project, "spec", list) == nil {
		return []grant{{[]string{"*", "*", "*"}, "*/*"}}
	}
	return found
}

// uncovered names the entries of one list that no entry of another covers.
func uncovered(entries, by []grant, denying bool) []string {
	var labels []string
	for _, entry := range entries {
		if entry.denies() == denying && !slices.ContainsFunc(by, func(other grant) bool { return other.covers(entry) }) {
			labels = append(labels, entry.label)
		}
	}
	return labels
}

// gainedRights says what a project may do that it could not before.
func gainedRights(before, after *document) []string {
	var old map[string]any
	var gains []string
	if before == nil {
		gains = append(gains, "is new")
	} else {
		old = before.body
	}
	add := func(text string, labels []string) {
		if len(labels) > 0 {
			gains = append(gains, text+" "+words.List(labels))
		}
	}
	for _, list := range [][2]string{
		{"sourceRepos", "sources"}, {"destinations", "destinations"}, {"sourceNamespaces", "source namespaces"},
		{"clusterResourceWhitelist", "cluster-scoped kinds"}, {"namespaceResourceWhitelist", "namespaced kinds"},
	} {
		was, is := grants(old, list[0]), grants(after.body, list[0])
		add("gains "+list[1], uncovered(is, was, false))
		add("no longer has, among its "+list[1]+",", uncovered(was, is, true))
		// To Argo CD a deny entry that misses is a match, so the first one opens the list.
		if !slices.ContainsFunc(was, grant.denies) && !slices.ContainsFunc(was, grant.isEverything) {
			add("gains all "+list[1]+" but", uncovered(is, was, true))
		}
	}
	for _, list := range []string{"clusterResourceBlacklist", "namespaceResourceBlacklist"} {
		add("no longer denies", uncovered(grants(old, list), grants(after.body, list), false))
	}
	add("gains", missingFrom(roleGrants(after.body, "allow"), roleGrants(old, "allow")))
	add("loses", missingFrom(roleGrants(old, "deny"), roleGrants(after.body, "deny")))
	if manifest.Get(old, "spec", "permitOnlyProjectScopedClusters") == true && manifest.Get(after.body, "spec", "permitOnlyProjectScopedClusters") != true {
		gains = append(gains, "is no longer held to its own clusters")
	}
	if len(manifest.List(old, "spec", "signatureKeys")) > 0 && len(manifest.List(after.body, "spec", "signatureKeys")) == 0 {
		gains = append(gains, "no longer requires signed commits")
	}
	return gains
}

// roleGrants names the policies of one effect and, with those that allow, the groups that hold them.
func roleGrants(project map[string]any, effect string) []string {
	var found []string
	for _, role := range manifest.List(project, "spec", "roles") {
		for _, policy := range manifest.Strings(role, "policies") {
			if policy = strings.Join(strings.Fields(policy), " "); strings.HasSuffix(policy, effect) {
				found = append(found, `policy "`+policy+`"`)
			}
		}
		if effect == "allow" {
			for _, group := range manifest.Strings(role, "groups") {
				found = append(found, "group "+group+" in role "+manifest.String(role, "name"))
			}
		}
	}
	return found
}

func missingFrom(items, others []string) []string {
	return slices.DeleteFunc(items, func(item string) bool { return slices.Contains(others, item) })
}
