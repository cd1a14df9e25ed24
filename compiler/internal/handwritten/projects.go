package handwritten

import (
	"maps"
	"slices"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/handwritten/appset"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
)

// projectsOf returns the projects among the objects that each Argo CD holds. Which one holds
// a project is partly a guess, so a hub with no project of some name gets another hub's.
func projectsOf(held map[string][]model.Resource, clusters registry) []*deployment.Project {
	var projects []*deployment.Project
	hubs := slices.Sorted(maps.Keys(held))
	type hubProject struct{ hub, name string }
	has := map[hubProject]bool{}
	for _, hub := range hubs {
		for _, project := range projectsIn(held[hub], hub, clusters) {
			projects = append(projects, project)
			has[hubProject{hub, project.Name}] = true
		}
	}
	for _, project := range projects {
		for _, hub := range hubs {
			key := hubProject{hub, project.Name}
			if !has[key] {
				project.Hubs = append(project.Hubs, hub)
				has[key] = true
			}
		}
	}
	return projects
}

// projectsIn returns the AppProjects among some objects, with the rights that the others add to them.
func projectsIn(resources []model.Resource, hub string, clusters registry) []*deployment.Project {
	var projects []*deployment.Project
	var repositories, settings []*model.Object
	for _, resource := range resources {
		switch {
		case resource.Kind == "AppProject" && argo.IsOwnKind(resource.Object):
			project := &deployment.Project{Project: model.Project{Resource: resource, Hubs: []string{hub}}}
			if policy, err := argo.ReadPolicy(resource.Object); err == nil {
				project.Policy = policy
				keepStockRights(project)
			}
			projects = append(projects, project)
		case argo.IsSecret(resource.Object) && resource.Labels[argo.SecretTypeLabel] == "repository":
			repositories = append(repositories, resource.Object)
		case resource.Kind == "ConfigMap" && resource.Name == "argocd-cm":
			settings = append(settings, resource.Object)
		}
	}
	for _, project := range projects {
		if project.Policy != nil {
			addScoped(project, repositories, clusters)
			addGlobal(project, settings, projects)
		}
	}
	return projects
}

// keepStockRights fills in the lists that the project named default leaves out.
// Argo CD creates that project with every right, and to apply a manifest changes only what it states.
func keepStockRights(project *deployment.Project) {
	if project.Name != "default" {
		return
	}
	isOmitted := func(list string) bool {
		_, isStated := manifest.Map(project.Body(), "spec")[list]
		return !isStated
	}
	if isOmitted("sourceRepos") {
		project.Policy.SourceRepos = []string{"*"}
	}
	if isOmitted("destinations") {
		project.Policy.Destinations = []model.Destination{{Server: "*", Namespace: "*"}}
	}
	// With no source and no destination, no kind can be deployed.
	isClosed := len(project.Policy.SourceRepos) == 0 && len(project.Policy.Destinations) == 0
	if isOmitted("clusterResourceWhitelist") && !isClosed {
		project.Policy.ClusterResourceWhitelist = []argo.GroupKind{{Group: "*", Kind: "*"}}
	}
}

// addScoped admits the repositories and clusters whose Secrets name the project.
func addScoped(project *deployment.Project, repositories []*model.Object, clusters registry) {
	policy := project.Policy
	for _, secret := range repositories {
		if data := argo.SecretData(secret); data["project"].Value == project.Name {
			policy.SourceRepos = append(policy.SourceRepos, data["url"].Value)
		}
	}
	for _, cluster := range clusters {
		if cluster.Project != project.Name {
			continue
		}
		if len(cluster.Namespaces) == 0 {
			cluster.Namespaces = []string{"*"}
		}
		for _, namespace := range cluster.Namespaces {
			destination := model.Destination{Server: cluster.Server, Namespace: namespace}
			policy.Destinations = append(policy.Destinations, destination)
		}
	}
}

// addGlobal appends the lists of the global projects that argocd-cm selects for a project.
func addGlobal(project *deployment.Project, settings []*model.Object, all []*deployment.Project) {
	for _, configMap := range settings {
		text := manifest.String(configMap.Body(), "data", "globalProjects")
		entries, _ := manifest.Decode(manifest.Document{Text: []byte(text), Line: 1})
		for _, entry := range manifest.List(entries) {
			name := manifest.String(entry, "projectName")
			i := slices.IndexFunc(all, func(other *deployment.Project) bool { return other.Name == name })
			if i < 0 || all[i] == project || !appset.Selects(manifest.Map(entry, "labelSelector"), project.Labels) {
				continue
			}
			global, _ := argo.ReadPolicy(all[i].Object)
			inherit(project.Policy, global)
		}
	}
}

func inherit(own, global *argo.Policy) {
	own.SourceRepos = append(own.SourceRepos, global.SourceRepos...)
	own.Destinations = append(own.Destinations, global.Destinations...)
	own.ClusterResourceWhitelist = append(own.ClusterResourceWhitelist, global.ClusterResourceWhitelist...)
	own.ClusterResourceBlacklist = append(own.ClusterResourceBlacklist, global.ClusterResourceBlacklist...)
	own.NamespaceResourceWhitelist = append(own.NamespaceResourceWhitelist, global.NamespaceResourceWhitelist...)
	own.NamespaceResourceBlacklist = append(own.NamespaceResourceBlacklist, global.NamespaceResourceBlacklist...)
}
