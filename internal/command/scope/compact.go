package scope

import (
	"fmt"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/cuetext"
)

// Compact is CUE with the same rights, in which a comprehension stands for many entries that are alike.
func (s Spec) Compact() string {
	var text strings.Builder
	text.WriteString("{\n")
	indented := func(item string) string { return strings.ReplaceAll(item, "\n", "\n\t\t") }
	for _, list := range listFields {
		writeList(&text, list, s.items(list), indented)
	}
	return text.String() + "}"
}

const (
	sourceRepos    = "sourceRepos"
	destinations   = "destinations"
	clusterKinds   = "clusterResourceWhitelist"
	namespaceKinds = "namespaceResourceWhitelist"
)

var listFields = []string{sourceRepos, destinations, clusterKinds, namespaceKinds}

// items returns one of the lists as compact CUE.
func (s Spec) items(list string) []string {
	switch list {
	case sourceRepos:
		return quoteAll(s.SourceRepos)
	case destinations:
		return destinationItems(s.Destinations)
	case clusterKinds:
		return kindItems(s.ClusterResourceWhitelist)
	}
	return kindItems(s.NamespaceResourceWhitelist)
}

// Fewer entries than this are easier to read one by one.
const fewestToFold = 4

// destinationItems has one comprehension for the namespaces that are on the same clusters.
func destinationItems(all []model.Destination) []string {
	items := []string{}
	done := map[model.Destination]bool{}
	for _, first := range all {
		if done[first] {
			continue
		}
		clusters, namespaces := blockOf(first, all)
		field := "name"
		if first.Server != "" {
			field = "server"
		}
		if len(clusters)*len(namespaces) < fewestToFold || first.Server != "" && first.Name != "" {
			items = append(items, destinationText(first))
			continue
		}
		for _, each := range all {
			if isAddressedLike(each, first) && slices.Contains(namespaces, each.Namespace) {
				done[each] = true
			}
		}
		clusterLoop, cluster := loop("cluster", clusters)
		namespaceLoop, namespace := loop("each", namespaces)
		body := fmt.Sprintf("{%s: %s, namespace: %s}", field, cluster, namespace)
		items = append(items, comprehension(clusterLoop, namespaceLoop, body))
	}
	return items
}

// blockOf returns the clusters that have a destination's namespace, and the namespaces that just those clusters have.
func blockOf(first model.Destination, all []model.Destination) (clusters, namespaces []string) {
	clustersWith := map[string][]string{}
	for _, each := range all {
		if isAddressedLike(each, first) {
			clustersWith[each.Namespace] = append(clustersWith[each.Namespace], each.Server+each.Name)
		}
	}
	for _, each := range clustersWith {
		slices.Sort(each)
	}
	clusters = clustersWith[first.Namespace]
	for namespace, others := range clustersWith {
		if slices.Equal(others, clusters) {
			namespaces = append(namespaces, namespace)
		}
	}
	slices.Sort(namespaces)
	return clusters, namespaces
}

func isAddressedLike(a, b model.Destination) bool {
	return (a.Server == "") == (b.Server == "") && (a.Name == "") == (b.Name == "")
}

// kindItems has one comprehension for the kinds of a group.
func kindItems(all []argo.GroupKind) []string {
	kinds := map[string][]string{}
	for _, each := range all {
		if each.Name == "" {
			kinds[each.Group] = append(kinds[each.Group], each.Kind)
		}
	}
	items := []string{}
	for _, each := range all {
		switch ofGroup := kinds[each.Group]; {
		case len(ofGroup) < fewestToFold || each.Name != "":
			items = append(items, kindText(each))
		case each.Kind == ofGroup[0]:
			clause, kind := loop("each", ofGroup)
			body := fmt.Sprintf("{group: %s, kind: %s}", cuetext.Value(each.Group), kind)
			items = append(items, comprehension(clause, body))
		}
	}
	return items
}

const longestItem = 100

// loop returns a clause that goes through some values, and what stands for each. One value needs no clause.
func loop(variable string, values []string) (clause, value string) {
	quoted := quoteAll(values)
	if len(quoted) == 1 {
		return "", quoted[0]
	}
	var lines []string
	for _, each := range quoted {
		if last := len(lines) - 1; last >= 0 && len(lines[last]+each) < longestItem {
			lines[last] += ", " + each
		} else {
			lines = append(lines, each)
		}
	}
	if len(lines) == 1 {
		return fmt.Sprintf("for %s in [%s]", variable, lines[0]), variable
	}
	return fmt.Sprintf("for %s in [\n\t%s,\n]", variable, strings.Join(lines, ",\n\t")), variable
}

// comprehension joins clauses and a body, with a line for each clause if one line is too short.
func comprehension(parts ...string) string {
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	if line := strings.Join(parts, " "); len(line) <= longestItem {
		return line
	}
	body := len(parts) - 1
	return strings.Join(parts[:body], "\n") + " " + parts[body]
}

func quoteAll(values []string) []string {
	quoted := []string{}
	for _, each := range values {
		quoted = append(quoted, cuetext.Value(each))
	}
	return quoted
}
