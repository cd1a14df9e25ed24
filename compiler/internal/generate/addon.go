package generate

import (
	"cmp"
	"path"
	"slices"
	"strconv"

	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/tree"
)

// addonApplications returns an Application for each rendered addon of a cluster, by name.
func (g *Generator) addonApplications(hub Hub, cluster *render.Cluster) []*model.Application {
	namespaces := renderedNamespaces(cluster)
	nodes := make([]*node, len(cluster.Rendered))
	for i, addon := range cluster.Rendered {
		layers := append([]model.Layer{g.Fleet.Application}, addon.Application...)
		body := layered(g.draftAddon(hub, cluster, addon, namespaces), layers)
		if addon.Orphan {
			body = withoutCascade(body)
		}
		nodes[i] = &node{Addon: addon, body: body, origin: layeredOrigin(layers, func(path model.Path) model.Position {
			switch path.String() {
			case "spec.project":
				return addon.Origin.At("project")
			case "spec.destination", "spec.destination.namespace":
				return addon.Origin.At("namespace")
			case "spec.source.repoURL":
				return g.Fleet.Settings.Origin.At("repo")
			}
			return addon.Origin.At()
		})}
	}
	g.order(cluster, nodes, namespaces)

	var applications []*model.Application
	for _, each := range nodes {
		application := &model.Application{
			Hub: hub.name, Cluster: cluster.Name, Addon: each.Name, Folder: tree.Addon(cluster.Name, each.Name),
			Sources: sourcesOf(each.Addon), Resources: each.Output.Resources, Wave: each.wave, After: each.dependencies(),
		}
		body := withHookFinalizers(each.body, each.Output.Resources)
		if manifest.Get(body, wavePath...) == nil {
			body = manifest.With(body, strconv.Itoa(each.wave), wavePath...)
		}
		if want := path.Join(g.Fleet.Settings.Path, application.Folder); manifest.String(body, "spec", "source", "path") != want || manifest.Get(body, "spec", "sources") != nil {
			g.Report(model.Diagnostic{
				Rule: "not-checked", Addon: each.Name, Clusters: []string{cluster.Name}, Position: each.origin.At("spec", "source", "path"),
				Message: "the Application of " + each.Name + " is pointed away from the folder that garboard renders and checks", Hint: "leave its source as it is generated",
			})
		}
		if g.finish(application, body, each.origin) {
			applications = append(applications, application)
		}
	}
	return applications
}

func (g *Generator) draftAddon(hub Hub, cluster *render.Cluster, addon *render.Addon, namespaces map[string]renderedNamespace) object[applicationSpec] {
	to := destination{Server: cluster.Server, Namespace: addon.Namespace}
	if to.Server == "" {
		to.Name = cluster.Name
	}
	draft := g.newApplication(hub, cluster.Name+"-"+addon.Name, addon.Project, tree.Addon(cluster.Name, addon.Name), to)
	delete(draft.Metadata.Annotations, argo.WaveAnnotation)
	resources := addon.Output.Resources
	if !addon.Orphan && !argo.HoldsController(resources) {
		draft.Metadata.Finalizers = []string{argo.Finalizer}
	}
	options := &draft.Spec.SyncPolicy.SyncOptions
	_, rendered := namespaces[addon.Namespace]
	if !rendered && !kube.BuiltinNamespace(addon.Namespace) &&
		slices.ContainsFunc(resources, func(resource model.Resource) bool { return resource.Namespace == addon.Namespace }) {
		*options = append(*options, "CreateNamespace=true")
	}
	if slices.ContainsFunc(resources, func(resource model.Resource) bool { return argo.TooLargeForClientSide(resource.Object) }) {
		*options = append(*options, "ServerSideApply=true")
	}
	if chart := addon.Helm; chart != nil && chart.Version != "" {
		draft.Spec.Info = []info{{Name: "chart", Value: path.Base(chart.Chart) + " " + chart.Version}}
	}
	return draft
}

type renderedNamespace struct {
	addon  string
	labels map[string]string
}

func renderedNamespaces(cluster *render.Cluster) map[string]renderedNamespace {
	namespaces := map[string]renderedNamespace{}
	for _, addon := range cluster.Rendered {
		for _, resource := range addon.Output.Resources {
			if resource.Kind == "Namespace" && resource.Group() == "" && argo.PhasesOf(resource.Object).Sync {
				namespaces[resource.Name] = renderedNamespace{addon.Name, resource.Labels}
			}
		}
	}
	return namespaces
}

// withoutCascade keeps an orphan one, whatever finalizers a layer has set.
func withoutCascade(body map[string]any) map[string]any {
	finalizers := manifest.List(body, "metadata", "finalizers")
	if finalizers == nil {
		return body
	}
	var kept any
	if others := slices.DeleteFunc(slices.Clone(finalizers), func(name any) bool { return argo.IsCascading(manifest.String(name)) }); len(others) > 0 {
		kept = others
	}
	return fleet.Overlay([]model.Layer{{Values: body}, {Values: manifest.With(nil, kept, "metadata", "finalizers")}})
}

// withHookFinalizers adds the finalizers that Argo CD would add for delete
// hooks. Without them, the parent Application would stay out of sync.
func withHookFinalizers(body map[string]any, resources []model.Resource) map[string]any {
	var pre, post bool
	for _, resource := range resources {
		phases := argo.PhasesOf(resource.Object)
		pre, post = pre || phases.PreDelete, post || phases.PostDelete
	}
	add := func(needed bool, name string) {
		for _, name := range []string{name, name + "/cleanup"} {
			if needed && !slices.Contains(manifest.Strings(body, "metadata", "finalizers"), name) {
				finalizers := slices.Clip(manifest.List(body, "metadata", "finalizers"))
				body = manifest.With(body, append(finalizers, name), "metadata", "finalizers")
			}
		}
	}
	add(pre, "pre-delete-finalizer.argocd.argoproj.io")
	add(post, "post-delete-finalizer.argocd.argoproj.io")
	return body
}

func sourcesOf(addon *render.Addon) []model.Source {
	var sources []model.Source
	if chart := addon.Helm; chart != nil {
		source := model.Source{
			URL: cmp.Or(chart.Repo, chart.Git), Chart: path.Base(chart.Chart), Version: chart.Version,
			Release: chart.Release, Values: chart.Values,
		}
		switch {
		case chart.Repo != "":
			source.At = addon.Origin.At("helm", "repo")
		case chart.Git != "":
			source.Path, source.At = chart.Chart, addon.Origin.At("helm", "git")
		default:
			source.Path, source.At = chart.Chart, addon.Origin.At("helm", "chart")
		}
		sources = append(sources, source)
	}
	if addon.Kustomize != "" {
		sources = append(sources, model.Source{Path: addon.Kustomize, At: addon.Origin.At("kustomize")})
	}
	return slices.Concat(sources, addon.Output.Subcharts, addon.Output.Bases)
}
