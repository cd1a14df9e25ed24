package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/ruleid"
)

var projectResource = rule{
	id:        ruleid.ProjectResource,
	severity:  model.Error,
	mandatory: true,
	summary:   "The AppProject forbids an object's kind",
	doc: "A cluster-scoped kind must be on `clusterResourceWhitelist`; " +
		"so must Namespace when the Application has `CreateNamespace=true`. " +
		"An absent `namespaceResourceWhitelist` allows every namespaced kind, and an empty one allows none. " +
		"One refusal fails the whole sync.",
	cluster: func(p clusterPass) {
		for application, project := range p.governed() {
			checkResourceKinds(p, application, project)
		}
	},
}

// checkResourceKinds reports each refused kind once, at its first object.
func checkResourceKinds(p clusterPass, application *deployment.Application, project *deployment.Project) {
	reported := map[string]bool{}
	for _, resource := range application.Resources {
		if reported[resource.Kind] {
			continue
		}
		item := application.Item(resource)
		kind := argo.GroupKind{Group: resource.Group(), Kind: resource.Kind, Name: resource.Name}
		namespaced, isCertain := scopeOf(item, project.Policy)
		if project.Policy.PermitsResource(kind, namespaced) || !isSent(resource.Object) {
			continue
		}
		if !isCertain && project.Policy.PermitsResource(kind, !namespaced) {
			continue
		}
		reported[resource.Kind] = true
		f := refusedKind(project, kind, namespaced)
		f.path = model.Path{"kind"}
		f.message = sayf("project %s does not let %s deploy %s", project.Name, application, resource)
		p.reportRefusal(item, project, f)
	}
	if !reported["Namespace"] {
		checkCreateNamespace(p, application, project)
	}
}

// scopeOf says whether an object is namespaced. For a kind that nothing describes, that is a guess.
func scopeOf(item deployment.Item, policy *argo.Policy) (namespaced, isCertain bool) {
	namespaced, hasSchema := item.Cluster.Kinds.Scope(item.Object)
	if hasSchema {
		return namespaced, true
	}
	if _, isDeclared := item.Cluster.Kinds.Custom(item.Object); isDeclared || namespaced {
		return namespaced, isDeclared
	}
	// Whoever lists it among the namespaced kinds knows its scope.
	isListed := slices.ContainsFunc(policy.NamespaceResourceBlacklist, func(entry argo.GroupKind) bool {
		return entry.Group == item.Group() && entry.Kind == item.Kind
	})
	return isListed || !strings.HasPrefix(item.Kind, "Cluster"), isListed
}

func checkCreateNamespace(p clusterPass, application *deployment.Application, project *deployment.Project) {
	const option = "CreateNamespace=true"
	name := application.Destination.Namespace
	if name == "" || kube.BuiltinNamespace(name) || !slices.Contains(argo.SyncOptions(application.Object), option) {
		return
	}
	if cluster := application.DestinationCluster; cluster.Described && !cluster.Complete {
		return // an addon that failed may be the one that renders it
	}
	namespace := argo.GroupKind{Kind: "Namespace", Name: name}
	if project.Policy.PermitsResource(namespace, false) {
		return
	}
	f := refusedKind(project, namespace, false)
	f.path = optionPath(application, option)
	f.message = sayf("project %s does not let %s create its namespace, %s", project.Name, application, name)
	p.reportRefusal(application.Manifest(), project, f)
}

// refusedKind returns the hint and notes for a kind that a project refuses.
func refusedKind(project *deployment.Project, kind argo.GroupKind, namespaced bool) finding {
	scope, blacklist := "cluster", project.Policy.ClusterResourceBlacklist
	if namespaced {
		scope, blacklist = "namespace", project.Policy.NamespaceResourceBlacklist
	}
	if i := argo.Listed(blacklist, kind, !namespaced); i >= 0 {
		at := project.Origin.At("spec", scope+"ResourceBlacklist", strconv.Itoa(i))
		return finding{
			hint:  "the blacklist wins over the whitelist, and an empty namespaceResourceWhitelist allows nothing",
			notes: []model.Note{{Message: "forbidden here", Position: at}},
		}
	}
	entry := fmt.Sprintf("{group: %q, kind: %q}", kind.Group, kind.Kind)
	return finding{hint: addTo(project, scope+"ResourceWhitelist", entry, "- "+entry)}
}
