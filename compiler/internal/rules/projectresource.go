package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/internal/generate"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
)

var projectResource = rule{
	id: "project-resource", severity: model.Error, mandatory: true,
	summary: "The AppProject forbids an object's kind",
	doc: "A cluster-scoped kind must be on `clusterResourceWhitelist`; so must Namespace when the Application has `CreateNamespace=true`. " +
		"An absent `namespaceResourceWhitelist` allows every namespaced kind, and an empty one allows none. One refusal fails the whole sync.",
	run: func(p *Pass) {
		type question struct {
			project *Project
			object  *model.Object
		}
		permitted := map[question]bool{}
		p.eachGoverned(func(app *App, project *Project) {
			reported := map[string]bool{}
			for _, resource := range app.Resources {
				if permitted[question{project, resource.Object}] || reported[resource.Kind] {
					continue
				}
				kind := argo.GroupKind{Group: resource.Group(), Kind: resource.Kind, Name: resource.Name}
				namespaced, known := app.On.Kinds.Scope(resource.Object)
				_, declared := app.On.Kinds.Custom(resource.Object)
				if !known && !declared && !namespaced {
					namespaced, declared = guessScope(project.Policy, kind)
				}
				// A kind that nothing describes may have either scope.
				if project.Policy.PermitsResource(kind, namespaced) || !argo.PhasesOf(resource.Object).Applied() {
					permitted[question{project, resource.Object}] = known
				} else if known || declared || !project.Policy.PermitsResource(kind, !namespaced) {
					reported[resource.Kind] = true
					f := refusedKind(project, kind, namespaced)
					f.path, f.message = model.Path{"kind"}, fmt.Sprintf("project %s does not let %s deploy %s", project.Name, app.title(), resource)
					p.report(Item{Resource: resource, App: app}, f)
				}
			}
			p.checkCreateNamespace(app, project, reported["Namespace"])
		})
	},
}

// guessScope says whether a kind that nothing describes is likely to be namespaced, and whether the project leaves no doubt.
func guessScope(policy *argo.Policy, kind argo.GroupKind) (namespaced, certain bool) {
	certain = slices.ContainsFunc(policy.NamespaceResourceBlacklist, func(entry argo.GroupKind) bool { return entry.Group == kind.Group && entry.Kind == kind.Kind })
	return certain || !strings.HasPrefix(kind.Kind, "Cluster"), certain
}

func (p *Pass) checkCreateNamespace(app *App, project *Project, reported bool) {
	const option = "CreateNamespace=true"
	namespace := argo.GroupKind{Kind: "Namespace", Name: app.Destination.Namespace}
	// A built-in namespace is never created, and an addon that failed may be the one that renders it.
	if reported || namespace.Name == "" || kube.BuiltinNamespace(namespace.Name) || app.generated() && !app.On.Complete ||
		!slices.Contains(argo.SyncOptions(app.Object), option) || project.Policy.PermitsResource(namespace, false) {
		return
	}
	f := refusedKind(project, namespace, false)
	f.path, f.message = generate.OptionPath(app.Application, option), fmt.Sprintf("project %s does not let %s create its namespace, %s", project.Name, app.title(), namespace.Name)
	p.reportApp(app, f)
}

func refusedKind(project *Project, kind argo.GroupKind, namespaced bool) finding {
	scope, blacklist := "cluster", project.Policy.ClusterResourceBlacklist
	if namespaced {
		scope, blacklist = "namespace", project.Policy.NamespaceResourceBlacklist
	}
	if i := argo.Listed(blacklist, kind, !namespaced); i >= 0 {
		at := project.Origin.At("spec", scope+"ResourceBlacklist", strconv.Itoa(i))
		return finding{hint: "the blacklist wins over the whitelist, and an empty namespaceResourceWhitelist allows nothing", notes: []model.Note{{Message: "forbidden here", Position: at}}}
	}
	entry := fmt.Sprintf("{group: %q, kind: %q}", kind.Group, kind.Kind)
	return finding{hint: addTo(project, scope+"ResourceWhitelist", entry, "- "+entry)}
}
