package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/fields"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/words"
)

// widenedProjects puts in the summary what each project may do that it could not before.
func (c *comparison) widenedProjects() []hazard {
	if len(c.before.Hubs()) == 0 && len(c.before.Clusters()) == 0 {
		// In a first publish everything is new.
		return nil
	}
	var hazards []hazard
	for _, p := range c.pairs {
		if p.After == nil || !p.After.IsProject() {
			continue
		}
		var gains []string
		if p.Before == nil {
			gains = append([]string{"is new"}, gainedRights(nil, p.After.Body)...)
		} else {
			gains = gainedRights(p.Before.Body, p.After.Body)
		}
		if len(gains) > 0 {
			message := fields.Mask(fmt.Sprintf("project %s %s", p.After.Name, strings.Join(gains, "; ")))
			hazards = append(hazards, hazard{
				Place:       p.place(),
				kind:        ProjectRights,
				message:     message,
				summaryOnly: true,
			})
		}
	}
	return hazards
}

// allowLists are the fields of a project that grant rights, with what each holds.
var allowLists = []struct{ field, noun string }{
	{"sourceRepos", "sources"},
	{"destinations", "destinations"},
	{"sourceNamespaces", "source namespaces"},
	{"clusterResourceWhitelist", "cluster-scoped kinds"},
	{"namespaceResourceWhitelist", "namespaced kinds"},
}

// gainedRights compares the manifests of two versions of a project.
func gainedRights(before, after map[string]any) []string {
	var gains []string
	add := func(text string, labels []string) {
		if len(labels) > 0 {
			gains = append(gains, text+" "+words.List(labels))
		}
	}

	for _, list := range allowLists {
		was := grants(before, list.field)
		is := grants(after, list.field)
		add("gains "+list.noun, uncovered(allowing(is), was))
		add("no longer has, among its "+list.noun+",", uncovered(denying(was), is))
		// To Argo CD a deny entry that misses is a match, so the first one opens the list.
		if len(denying(was)) == 0 && !slices.ContainsFunc(was, grant.isEverything) {
			add("gains all "+list.noun+" but", uncovered(denying(is), was))
		}
	}
	for _, field := range []string{"clusterResourceBlacklist", "namespaceResourceBlacklist"} {
		add("no longer denies", uncovered(allowing(grants(before, field)), grants(after, field)))
	}
	add("gains", missingFrom(roleGrants(after, "allow"), roleGrants(before, "allow")))
	add("loses", missingFrom(roleGrants(before, "deny"), roleGrants(after, "deny")))

	if heldToOwnClusters(before) && !heldToOwnClusters(after) {
		gains = append(gains, "is no longer held to its own clusters")
	}
	if requiresSignatures(before) && !requiresSignatures(after) {
		gains = append(gains, "no longer requires signed commits")
	}
	return gains
}

func heldToOwnClusters(project map[string]any) bool {
	return manifest.Get(project, "spec", "permitOnlyProjectScopedClusters") == true
}

func requiresSignatures(project map[string]any) bool {
	return len(manifest.List(project, "spec", "signatureKeys")) > 0
}

// grant is one entry of a project's list: its patterns, and how to name it.
type grant struct {
	patterns []string
	label    string
}

// denies reports whether the entry takes rights away.
func (g grant) denies() bool { return slices.ContainsFunc(g.patterns, argo.IsDeny) }

func (g grant) isEverything() bool {
	onlyStars := strings.Trim(strings.Join(g.patterns, ""), "*") == ""
	return onlyStars && g.patterns[len(g.patterns)-1] != ""
}

// covers reports whether the entry plainly matches all that another does. In doubt it does not.
func (g grant) covers(other grant) bool {
	if g.denies() || other.denies() {
		return slices.Equal(g.patterns, other.patterns)
	}
	for i, pattern := range g.patterns {
		if !patternCovers(pattern, other.patterns[i]) {
			return false
		}
	}
	return true
}

func patternCovers(wider, narrower string) bool {
	if wider == narrower || wider == "*" || narrower == "" {
		return true
	}
	compiled, err := glob.Compile(wider, '/')
	isLiteral := !strings.ContainsAny(narrower, "*?[{")
	return err == nil && isLiteral && argo.MatchGlob(compiled, narrower)
}

func grants(project map[string]any, list string) []grant {
	if list == "namespaceResourceWhitelist" && manifest.Get(project, "spec", list) == nil {
		// This list alone allows everything when it is absent.
		return []grant{{patterns: []string{"*", "*", "*"}, label: "*/*"}}
	}
	var found []grant
	for _, item := range manifest.List(project, "spec", list) {
		text, isText := item.(string)
		switch {
		case isText:
			found = append(found, grant{patterns: []string{text}, label: text})
		case list == "destinations":
			found = append(found, destinationGrant(manifest.StringMap(item)))
		default:
			found = append(found, kindGrant(manifest.StringMap(item)))
		}
	}
	return found
}

func destinationGrant(entry map[string]string) grant {
	return grant{
		patterns: []string{entry["server"], entry["name"], entry["namespace"]},
		label:    entry["namespace"] + " on " + cmp.Or(entry["server"], entry["name"]),
	}
}

func kindGrant(entry map[string]string) grant {
	// The core group has an empty name, which must not read as "not stated".
	group := cmp.Or(entry["group"], "core")
	kind := strings.TrimPrefix(group+"/"+entry["kind"], "core/")
	return grant{
		patterns: []string{group, entry["kind"], cmp.Or(entry["name"], "*")},
		label:    strings.TrimSpace(kind + " " + entry["name"]),
	}
}

func allowing(entries []grant) []grant { return slices.DeleteFunc(slices.Clone(entries), grant.denies) }

func denying(entries []grant) []grant {
	return slices.DeleteFunc(slices.Clone(entries), func(entry grant) bool { return !entry.denies() })
}

// uncovered names the entries of one list that no entry of another covers.
func uncovered(entries, by []grant) []string {
	var labels []string
	for _, entry := range entries {
		if !slices.ContainsFunc(by, func(other grant) bool { return other.covers(entry) }) {
			labels = append(labels, entry.label)
		}
	}
	return labels
}

// roleGrants names the policies of one effect and, with those that allow, the groups that hold them.
func roleGrants(project map[string]any, effect string) []string {
	var found []string
	for _, role := range manifest.List(project, "spec", "roles") {
		for _, policy := range manifest.Strings(role, "policies") {
			policy = strings.Join(strings.Fields(policy), " ")
			if strings.HasSuffix(policy, effect) {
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
