package generate

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/tree"
)

// Addons returns an Application for each rendered addon of a cluster, sorted by addon.
func (g *Generator) Addons(hub Hub, cluster *render.ClusterOutput) []*model.Application {
	namespaces := renderedNamespaces(cluster)
	nodes := make([]*node, len(cluster.Rendered))
	for i, addon := range cluster.Rendered {
		layers := g.layersOf(addon.Addon)
		body := layered(g.draftAddon(hub, cluster, addon, namespaces), layers)
		if addon.Orphan {
			body = withoutCascade(body)
		}
		nodes[i] = &node{Addon: addon, body: body, origin: layeredOrigin(body, layers, g.locateGenerated(addon.Origin))}
	}
	g.order(cluster, nodes, namespaces)

	var applications []*model.Application
	for _, each := range nodes {
		application := &model.Application{
			Hub:       hub.name,
			Cluster:   cluster.Name,
			Addon:     each.Name,
			Folder:    tree.Addon(cluster.Name, each.Name),
			Sources:   sourcesOf(each.Addon),
			Resources: each.Output.Resources,
			Wave:      each.wave,
			After:     each.dependencies(),
		}
		body := withHookFinalizers(each.body, each.Output.Resources)
		if manifest.Get(body, wavePath...) == nil {
			body = manifest.With(body, strconv.Itoa(each.wave), wavePath...)
		}
		g.checkSource(application, body, each.origin)
		if g.setManifest(application, body, each.origin) {
			applications = append(applications, application)
		}
	}
	return applications
}

// ProjectOf returns the project of an addon's Application, which takes no rendering.
func (g *Generator) ProjectOf(addon *fleet.Addon) string {
	draft := object[applicationSpec]{Spec: applicationSpec{Project: addon.Project}}
	return manifest.String(layered(draft, g.layersOf(addon)), "spec", "project")
}

func (g *Generator) layersOf(addon *fleet.Addon) []model.Layer {
	return append([]model.Layer{g.fleet.Application}, addon.Application...)
}

// locateGenerated returns the function that finds the line behind a field which no layer sets.
// It takes only the addon's origin, so that it keeps none of the rendered objects alive.
func (g *Generator) locateGenerated(addon model.Origin) func(model.Path) model.Position {
	return func(field model.Path) model.Position {
		switch field.String() {
		case "spec.project":
			return addon.At("project")
		case "spec.destination", "spec.destination.namespace":
			return addon.At("namespace")
		case "spec.source.repoURL":
			return g.fleet.Settings.Origin.At("repo")
		}
		return addon.At()
	}
}

// checkSource warns when a layer makes the Application deploy something else than its folder.
func (g *Generator) checkSource(application *model.Application, body map[string]any, origin model.Origin) {
	folder := path.Join(g.fleet.Settings.Path, application.Folder)
	if manifest.String(body, "spec", "source", "path") == folder && manifest.Get(body, "spec", "sources") == nil {
		return
	}
	g.collector.Report(diag.Finding{
		Rule: ruleid.NotChecked,
		At:   origin.At("spec", "source", "path"),
		Message: fmt.Sprintf("the Application of %s is pointed away from the folder that garboard renders and checks",
			application.Addon),
		Hint:    "leave its source as it is generated",
		Subject: diag.Subject{Addon: application.Addon, Clusters: []string{application.Cluster}},
	})
}

func (g *Generator) draftAddon(hub Hub, cluster *render.ClusterOutput, addon *render.Addon, namespaces map[string]renderedNamespace) object[applicationSpec] {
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
	// Without allowEmpty, automated sync never prunes the last objects. The deletion rule guards them instead.
	draft.Spec.SyncPolicy.Automated.AllowEmpty = !slices.ContainsFunc(resources, func(resource model.Resource) bool {
		return !argo.IsHook(resource.Object)
	})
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

func renderedNamespaces(cluster *render.ClusterOutput) map[string]renderedNamespace {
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
