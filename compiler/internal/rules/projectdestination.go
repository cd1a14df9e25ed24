package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
)

var projectDestination = rule{
	id: "project-destination", severity: model.Error, mandatory: true,
	summary: "The AppProject forbids the cluster, or an object's namespace",
	doc: "Argo CD checks the Application's destination, and each namespaced object with its own namespace; one refusal fails the whole sync. " +
		"An entry matches a cluster by its server or by its name. A spoke without `server` can be matched only by name or by `server: \"*\"`.",
	run: func(p *Pass) {
		p.eachGoverned(func(app *App, project *Project) {
			if project.Policy.PermitOnlyProjectScopedClusters && app.On.HasSecret && app.On.Project != project.Name {
				p.reportApp(app, finding{
					path:    model.Path{"spec", "destination"},
					message: fmt.Sprintf("project %s admits only clusters whose Secret names it, and that of %s's cluster does not", project.Name, app.title()),
					hint:    "remove permitOnlyProjectScopedClusters, or register the cluster with project: " + project.Name,
				})
			}
			if app.Destination.Server == "" && app.Destination.Name == "" {
				return // invalid-object says so
			}
			checked := map[string]bool{}
			check := func(item Item, namespace string, path ...string) {
				if checked[namespace] {
					return
				}
				if checked[namespace] = true; !permitsDestination(project.Policy, app, namespace) {
					p.report(item, refusedDestination(item, project, namespace, path))
				} else if managed := app.On.Namespaces; len(managed) > 0 && namespace != "" && !slices.Contains(managed, namespace) {
					p.report(item, finding{
						path: path, hint: "add it to the namespaces of the cluster's Secret",
						message: fmt.Sprintf("%s deploys to the namespace %q, which Argo CD does not manage on that cluster", app.title(), namespace),
					})
				}
			}
			check(app.manifest(), app.Destination.Namespace, "spec", "destination", "namespace")
			for _, resource := range app.Resources {
				if resource.Namespace != "" && argo.PhasesOf(resource.Object).Applied() {
					check(Item{Resource: resource, App: app}, resource.Namespace, "metadata", "namespace")
				}
			}
		})
	},
}

// permitsDestination copes with a cluster whose server or name is not known.
// For a generated Application that half matches only "*"; elsewhere it may be anything.
func permitsDestination(policy *argo.Policy, app *App, namespace string) bool {
	address := app.On.Address
	const unknown = "\x00"
	resolved := model.Destination{Server: cmp.Or(address.Server, unknown), Name: cmp.Or(address.Name, unknown), Namespace: namespace}
	if permitted := policy.PermitsDestination(resolved); permitted || app.generated() {
		return permitted
	}
	return slices.ContainsFunc(policy.Destinations, func(entry model.Destination) bool {
		// A pattern matches its own text, unless it has braces or brackets.
		guess := model.Destination{Server: cmp.Or(address.Server, entry.Server), Name: cmp.Or(address.Name, entry.Name), Namespace: namespace}
		return !argo.IsDeny(guess.Server) && !argo.IsDeny(guess.Name) && policy.PermitsDestination(guess)
	})
}

func refusedDestination(item Item, project *Project, namespace string, path model.Path) finding {
	app := item.App
	field, value := "server", app.On.Address.Server
	if value == "" {
		field, value = "name", app.On.Address.Name
	}
	// If the project names no cluster, the entry to add need not either.
	if len(project.Policy.Destinations) > 0 && !slices.ContainsFunc(project.Policy.Destinations, func(entry model.Destination) bool { return entry.Server != "*" }) {
		field, value = "server", "*"
	}
	entry := fmt.Sprintf("{%s: %q, namespace: %q}", field, value, namespace)
	f := finding{
		path: path, hint: addTo(project, "destinations", entry, "- "+entry),
		message: fmt.Sprintf("project %s does not let %s deploy to the namespace %q", project.Name, app.title(), namespace),
	}
	if item.Object != app.Object {
		f.message += ", where it puts " + item.String()
	} else if app.Addon == "" {
		f.message += " of " + cmp.Or(app.Destination.Server, app.Destination.Name)
	}
	if slices.ContainsFunc(project.Policy.Destinations, isDenyEntry) {
		f.notes = []model.Note{{Message: "an entry with ! can refuse what another allows"}}
	}
	return f
}

func isDenyEntry(entry model.Destination) bool {
	return argo.IsDeny(entry.Server) || argo.IsDeny(entry.Name) || argo.IsDeny(entry.Namespace)
}
