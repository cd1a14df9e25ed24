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
	hub.skipsOtherPaths = hub.skipsOtherPaths && g.fitsWebhook(cluster)
	namespaces := renderedNamespaces(cluster)
	nodes := make([]*node, len(cluster.Rendered))
	for i, addon := range cluster.Rendered {
		layers := g.layersOf(addon.Addon)
		draft := g.draftAddon(hub, cluster, addon)
		draft.Spec.SyncPolicy.SyncOptions = syncOptionsFor(addon, namespaces)
		if slices.Contains(draft.Spec.SyncPolicy.SyncOptions, serverSideApply) {
			// Argo CD would otherwise compare without the API server's defaults, and see many objects drift for ever.
			draft.Metadata.Annotations[argo.CompareOptionsAnnotation] = "ServerSideDiff=true"
		}
		body := layered(draft, layers)
		if addon.Orphan {
			body = withoutCascade(body)
		}
		origin := layeredOrigin(body, layers, g.locateGenerated(addon.Origin))
		nodes[i] = &node{Addon: addon, body: body, origin: origin}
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

			Transformations: each.Transformations,
		}
		body := withHookFinalizers(each.body, each.Output.Resources, hub.Version)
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

// ProjectOf returns the project of an addon's Application, without rendering the addon.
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

// draftAddon returns an addon's Application before the user's layers, and without a wave.
func (g *Generator) draftAddon(hub Hub, cluster *render.ClusterOutput, addon *render.Addon) object[applicationSpec] {
	to := destination{Server: cluster.Server, Namespace: addon.Namespace}
	if to.Server == "" {
		to.Name = cluster.Name
	}
	draft := g.newApplication(hub, cluster.Name+"-"+addon.Name, addon.Project, tree.Addon(cluster.Name, addon.Name), to)
	delete(draft.Metadata.Annotations, argo.WaveAnnotation)
	if !addon.Orphan && !argo.HoldsController(addon.Output.Resources) {
		draft.Metadata.Finalizers = []string{argo.Finalizer}
	}
	// Without allowEmpty, automated sync never prunes the last objects. The deletion rule guards them instead.
	isTracked := func(resource model.Resource) bool { return !argo.IsHook(resource.Object) }
	draft.Spec.SyncPolicy.Automated.AllowEmpty = !slices.ContainsFunc(addon.Output.Resources, isTracked)
	if chart := addon.Helm; chart != nil && chart.Version != "" {
		draft.Spec.Info = []info{{Name: "chart", Value: path.Base(chart.Chart) + " " + chart.Version}}
	}
	return draft
}

const (
	createNamespace = "CreateNamespace=true"
	serverSideApply = "ServerSideApply=true"
)

// syncOptionsFor returns the sync options without which an addon's objects could not be applied.
func syncOptionsFor(addon *render.Addon, namespaces map[string]renderedNamespace) []string {
	var options []string
	_, isRendered := namespaces[addon.Namespace]
	exists := isRendered || kube.BuiltinNamespace(addon.Namespace)
	isInNamespace := func(resource model.Resource) bool { return resource.Namespace == addon.Namespace }
	if !exists && slices.ContainsFunc(addon.Output.Resources, isInNamespace) {
		options = append(options, createNamespace)
	}

	isTooLarge := func(resource model.Resource) bool { return argo.TooLargeForClientSide(resource.Object) }
	if slices.ContainsFunc(addon.Output.Resources, isTooLarge) {
		options = append(options, serverSideApply)
	}
	return options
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

func sourcesOf(addon *render.Addon) []model.Source {
	var sources []model.Source
	if chart := addon.Helm; chart != nil {
		source := model.Source{
			URL:         cmp.Or(chart.Repo, chart.Git),
			Chart:       path.Base(chart.Chart),
			Version:     chart.Version,
			Release:     chart.Release,
			Values:      chart.Values,
			HelmVersion: chart.HelmVersion,
		}
		switch {
		case chart.Repo != "":
			source.At = addon.Origin.At("helm", "repo")
		case chart.Git != "":
			source.Path = chart.Chart
			source.At = addon.Origin.At("helm", "git")
		default:
			source.Path = chart.Chart
			source.At = addon.Origin.At("helm", "chart")
		}
		sources = append(sources, source)
	}
	if addon.Kustomize != "" {
		sources = append(sources, model.Source{Path: addon.Kustomize, At: addon.Origin.At("kustomize")})
	}
	return slices.Concat(sources, addon.Output.Subcharts, addon.Output.Bases)
}
