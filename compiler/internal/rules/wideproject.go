package rules

import (
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/ruleid"
)

var wideProject = rule{
	id:       ruleid.WideProject,
	severity: model.Warning,
	summary: "A project that admits every source, every cluster and namespace, or every kind; " +
		"or a deny pattern that admits more than it seems to",
	doc: "Such a project is no boundary. Deny patterns surprise: in Argo CD one that does not hit counts as a match, " +
		"so `[org/*, !org/secret]` admits every repository anywhere except one. " +
		"`garboard scope` prints the tightest project that admits what is rendered.",
	hub: func(p hubPass) {
		for _, project := range p.Projects {
			if project.Policy != nil && !project.Builtin {
				checkWidth(p, project)
			}
		}
	},
}

func checkWidth(p hubPass, project *deployment.Project) {
	warn := func(list string, i int, what string) {
		p.report(project.Manifest(), finding{
			path:    model.Path{"spec", list, strconv.Itoa(i)},
			message: sayf("project %s admits %s", project.Name, what),
			hint:    "list what its Applications need instead",
		})
	}

	sources := project.Policy.SourceRepos
	if i := slices.IndexFunc(sources, matchesAll); i >= 0 {
		warn("sourceRepos", i, "every source")
	} else if i := slices.IndexFunc(sources, argo.IsDeny); i >= 0 {
		warn("sourceRepos", i, "every source that its deny patterns do not hit, whatever else is listed")
	}

	destinations := project.Policy.Destinations
	isWidening := func(entry model.Destination) bool { return widens(entry, destinations) }
	if i := slices.IndexFunc(destinations, isEverywhere); i >= 0 {
		warn("destinations", i, "every namespace of every cluster")
	} else if i := slices.IndexFunc(destinations, isWidening); i >= 0 {
		warn("destinations", i, "every destination that this deny pattern does not hit, whatever else is listed")
	}

	if i := slices.IndexFunc(project.Policy.ClusterResourceWhitelist, isEveryKind); i >= 0 {
		warn("clusterResourceWhitelist", i, "every cluster-scoped kind")
	}
}

func matchesAll(pattern string) bool { return pattern != "" && strings.Trim(pattern, "*") == "" }

func isEverywhere(entry model.Destination) bool {
	return (matchesAll(entry.Server) || matchesAll(entry.Name)) && matchesAll(entry.Namespace)
}

func isEveryKind(entry argo.GroupKind) bool {
	return matchesAll(entry.Group) && matchesAll(entry.Kind) && (entry.Name == "" || matchesAll(entry.Name))
}

// widens reports whether an entry with a deny pattern grants what no other entry does.
func widens(entry model.Destination, entries []model.Destination) bool {
	covers := func(allow, pattern string) bool {
		return matchesAll(allow) || allow == pattern && !argo.IsDeny(pattern)
	}
	return isDenyEntry(entry) && !slices.ContainsFunc(entries, func(other model.Destination) bool {
		sameServer := entry.Server != "" && covers(other.Server, entry.Server)
		sameName := entry.Name != "" && covers(other.Name, entry.Name)
		return (sameServer || sameName) && covers(other.Namespace, entry.Namespace)
	})
}
