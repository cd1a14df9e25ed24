package handwritten

import (
	"context"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/rules"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/parallel"
	"github.com/garboard/garboard/internal/secret"
)

// assembly turns the families that are real into the rules' input.
type assembly struct {
	*reader
	input rules.Input
	// nodes is parallel to input.Apps.
	nodes []*node
	apps  map[*node]*rules.App
	seen  map[copyKey]*node
	known map[clusterKey]*rules.Cluster
	// held holds the objects that each Argo CD has beside it.
	held map[string][]model.Resource
}

type clusterKey struct {
	hub     string
	address model.Destination
}

func (r *reader) assemble(ctx context.Context, families []*family) *rules.Input {
	a := &assembly{reader: r, apps: map[*node]*rules.App{}, seen: map[copyKey]*node{}, known: map[clusterKey]*rules.Cluster{}, held: map[string][]model.Resource{}}
	a.input.LooseOn = a.cluster("", model.Destination{Server: argo.InClusterServer})
	installation := installations(families, a.Collector)
	for _, each := range families {
		a.addFamily(each, installation[each])
	}
	for i, app := range a.input.Apps {
		app.On.Kinds.AddCRDs(app.Resources, "")
		if parent := a.nodes[i].parent.ancestor(func(above *node) bool { return !above.isSet() }); a.apps[parent] != nil {
			app.Parent = a.apps[parent].Application
		}
	}
	parallel.Each(ctx, len(a.nodes), func(i int) { a.finish(ctx, a.nodes[i], a.input.Apps[i]) })
	a.addLoose(families)
	a.input.Projects = projectsOf(a.held, r.clusters)
	return &a.input
}

// hubName names the Argo CD of an installation's first cluster, or of one that it deploys Applications to.
func hubName(installation, away string) string { return strings.TrimSpace(installation + " " + away) }

func (a *assembly) addFamily(f *family, installation string) {
	report(a.Collector, f.err, model.Resource{}, model.Diagnostic{})
	a.held[installation] = append(a.held[installation], f.resources...)
	repeated := map[*node]bool{}
	for _, n := range f.nodes {
		hub := hubName(installation, n.away)
		if repeated[n] = n.parent.isSet() && repeated[n.parent] || !n.parent.isSet() && a.isRepeat(hub, n); repeated[n] {
			continue
		}
		report(a.Collector, n.err, n.Resource, model.Diagnostic{})
		if n.isSet() {
			continue
		}
		app := newApp(n.Resource, hub, a.cluster(hub, argo.ReadDestination(n.Body())), a.cluster(hub, model.Destination{Server: argo.InClusterServer}))
		app.Sources, app.Resources, app.DirectoryBytes = n.sources, n.output.Resources, n.directoryBytes
		if n.err != nil {
			app.Failure = secret.Mask(diag.All(n.err)[0].Message)
		}
		if app.Made = n.parent.isSet(); app.Made {
			app.Set = n.parent.Object
		}
		a.apps[n], a.nodes, a.input.Apps = app, append(a.nodes, n), append(a.input.Apps, app)
		target := hubName(installation, a.awayOf(n))
		a.held[target] = append(a.held[target], n.output.Resources...)
	}
}

// isRepeat reports whether another family has the same document, or a fetched copy of it.
func (a *assembly) isRepeat(hub string, n *node) bool {
	exact := keyOf(hub, n.Resource)
	anywhere := exact
	anywhere.at = model.Position{}
	if other := a.seen[anywhere]; a.seen[exact] != nil || other != nil && (other.Origin.Via != "") != (n.Origin.Via != "") {
		return true
	}
	a.seen[exact], a.seen[anywhere] = n, n
	return false
}

func newApp(resource model.Resource, hub string, on, home *rules.Cluster) *rules.App {
	destination := on.Address
	destination.Namespace = argo.ReadDestination(resource.Body()).Namespace
	return &rules.App{On: on, Home: home, Application: &model.Application{
		Resource: resource, Hub: hub, Cluster: on.Name, Project: manifest.String(resource.Body(), "spec", "project"), Destination: destination,
	}}
}

func (a *assembly) cluster(hub string, to model.Destination) *rules.Cluster {
	key := clusterKey{hub, a.clusters.resolve(to)}
	if a.known[key] == nil {
		secret, hasSecret := a.clusters.find(key.address)
		a.known[key] = &rules.Cluster{
			Name: key.address.Name, Labels: secret.Labels, Address: key.address, Project: secret.Project, HasSecret: hasSecret, Namespaces: secret.Namespaces,
			Kinds: a.Renderer.Kinds.NewTable(a.Kubernetes),
		}
		a.input.Clusters = append(a.input.Clusters, a.known[key])
	}
	return a.known[key]
}

// finish settles the namespaces of custom resources, now that the cluster's CRDs are known, and looks for drift.
func (a *assembly) finish(ctx context.Context, n *node, app *rules.App) {
	settle := func(resources []model.Resource) ([]model.Resource, error) {
		return a.Renderer.Settle(resources, app.Destination.Namespace, app.On.Kinds)
	}
	app.Evidence = n.output
	app.Resources, _ = settle(n.output.Resources) // they have been through it once
	app.Evidence.Resources = app.Resources
	app.Evidence.FindDrifts(func(vary string) ([]model.Resource, error) { return settle(a.deploy(ctx, n, vary).output.Resources) })
}

// addLoose adds the entries' own objects, less those that an Application deploys too.
func (a *assembly) addLoose(families []*family) {
	type place struct {
		file, object string
		line         int
	}
	deployed := map[place]bool{}
	for _, app := range a.input.Apps {
		for _, resource := range app.Resources {
			deployed[place{resource.Origin.File, resource.String(), resource.Origin.Line}] = true
		}
	}
	for _, each := range families {
		a.input.Loose = append(a.input.Loose, slices.DeleteFunc(slices.Clone(each.resources), func(resource model.Resource) bool {
			return deployed[place{resource.Origin.File, resource.String(), resource.Origin.Line}]
		})...)
	}
}
