package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/ruleid"
)

var projectDestination = rule{
	id:        ruleid.ProjectDestination,
	severity:  model.Error,
	mandatory: true,
	summary:   "The AppProject forbids the cluster, or an object's namespace",
	doc: "Argo CD checks the Application's destination, and each namespaced object with its own namespace; " +
		"one refusal fails the whole sync. An entry matches a cluster by its server or by its name. " +
		"A spoke without `server` can be matched only by name or by `server: \"*\"`.",
	cluster: func(p clusterPass) {
		for application, project := range p.governed() {
			checkScopedCluster(p, application, project)
			checkNamespaces(p, application, project)
		}
	},
}

func checkScopedCluster(p clusterPass, application *deployment.Application, project *deployment.Project) {
	cluster := application.DestinationCluster
	if !project.Policy.PermitOnlyProjectScopedClusters || !cluster.HasSecret || cluster.Project == project.Name {
		return
	}
	p.reportApplication(application, finding{
		path: model.Path{"spec", "destination"},
		message: sayf("project %s admits only clusters whose Secret names it, and that of %s's cluster does not",
			project.Name, application),
		hint: "remove permitOnlyProjectScopedClusters, or register the cluster with project: " + project.Name,
	})
}

// checkNamespaces checks each namespace that an Application deploys to, at its first use.
func checkNamespaces(p clusterPass, application *deployment.Application, project *deployment.Project) {
	if application.Destination.Server == "" && application.Destination.Name == "" {
		return // invalid-object says so
	}
	cluster := application.DestinationCluster
	checked := map[string]bool{}
	check := func(item deployment.Item, namespace string, path ...string) {
		checked[namespace] = true
		isManaged := len(cluster.Namespaces) == 0 || namespace == "" || slices.Contains(cluster.Namespaces, namespace)
		switch {
		case !permitsDestination(project.Policy, cluster, namespace):
			p.reportRefusal(item, project, refusedDestination(item, project, namespace, path))
		case !isManaged:
			p.report(item, finding{
				path: path,
				message: sayf("%s deploys to the namespace %q, which Argo CD does not manage on that cluster",
					application, namespace),
				hint: "add it to the namespaces of the cluster's Secret",
			})
		}
	}
	check(application.Manifest(), application.Destination.Namespace, "spec", "destination", "namespace")
	for _, resource := range application.Resources {
		if resource.Namespace != "" && !checked[resource.Namespace] && isSent(resource.Object) {
			check(application.Item(resource), resource.Namespace, "metadata", "namespace")
		}
	}
}

// permitsDestination copes with a cluster whose server or name is not known. If
// the cluster is described, that half matches only "*". Otherwise it may be anything.
func permitsDestination(policy *argo.Policy, cluster *deployment.Cluster, namespace string) bool {
	completed := func(server, name string) model.Destination {
		return model.Destination{
			Server:    cmp.Or(cluster.Address.Server, server),
			Name:      cmp.Or(cluster.Address.Name, name),
			Namespace: namespace,
		}
	}
	const unknown = "\x00"
	if permitted := policy.PermitsDestination(completed(unknown, unknown)); permitted || cluster.Described {
		return permitted
	}
	return slices.ContainsFunc(policy.Destinations, func(entry model.Destination) bool {
		// A pattern matches its own text, unless it has braces or brackets.
		guess := completed(entry.Server, entry.Name)
		return !argo.IsDeny(guess.Server) && !argo.IsDeny(guess.Name) && policy.PermitsDestination(guess)
	})
}

func refusedDestination(item deployment.Item, project *deployment.Project, namespace string, path model.Path) finding {
	application := item.Application
	entry := destinationEntry(project.Policy, application.DestinationCluster.Address, namespace)
	f := finding{
		path:    path,
		message: sayf("project %s does not let %s deploy to the namespace %q", project.Name, application, namespace),
		hint:    addTo(project, "destinations", entry, "- "+entry),
	}
	switch {
	case !item.IsManifest():
		f.message = sayf("%s, where it puts %s", f.message, item)
	case application.Addon == "":
		f.message = sayf("%s of %s", f.message, cmp.Or(application.Destination.Server, application.Destination.Name))
	}
	if slices.ContainsFunc(project.Policy.Destinations, isDenyEntry) {
		f.notes = []model.Note{{Message: "an entry with ! can refuse what another allows"}}
	}
	return f
}

// destinationEntry returns the entry that would admit a namespace, written like the project's others.
func destinationEntry(policy *argo.Policy, address model.Destination, namespace string) string {
	namesCluster := func(entry model.Destination) bool { return entry.Server != "*" }
	switch {
	case len(policy.Destinations) > 0 && !slices.ContainsFunc(policy.Destinations, namesCluster):
		return fmt.Sprintf(`{server: "*", namespace: %q}`, namespace)
	case address.Server == "":
		return fmt.Sprintf("{name: %q, namespace: %q}", address.Name, namespace)
	}
	return fmt.Sprintf("{server: %q, namespace: %q}", address.Server, namespace)
}

func isDenyEntry(entry model.Destination) bool {
	return argo.IsDeny(entry.Server) || argo.IsDeny(entry.Name) || argo.IsDeny(entry.Namespace)
}
