package handwritten

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/parallel"
	"github.com/garboard/garboard/internal/secret"
)

// assembly turns the trees of the root entries into the deployment model.
type assembly struct {
	*reader
	// applications is parallel to nodes.
	applications []*deployment.Application
	nodes        []*node
	byNode       map[*node]*deployment.Application
	seen         map[copyKey]*node
	// contents holds what each cluster gets, in the order in which the clusters were found.
	contents  []*deployment.Contents
	byCluster map[clusterKey]*deployment.Contents
	hubs      map[string]*deployment.Hub
	// onHub holds the objects that each Argo CD has on its own cluster.
	onHub             map[string][]model.Resource
	expandedSets      map[string]bool
	hasSeveralArgoCDs bool
	sets              map[setKey]*node
	faults            faults
}

type clusterKey struct {
	hub     string
	address model.Destination
}

var inCluster = model.Destination{Server: argo.InClusterServer}

func (r *reader) assemble(ctx context.Context, trees []*appTree) Result {
	a := &assembly{
		reader:       r,
		byNode:       map[*node]*deployment.Application{},
		seen:         map[copyKey]*node{},
		byCluster:    map[clusterKey]*deployment.Contents{},
		hubs:         map[string]*deployment.Hub{},
		onHub:        map[string][]model.Resource{},
		expandedSets: map[string]bool{},
		sets:         map[setKey]*node{},
	}
	r.reportAside(trees)
	installation := installations(trees, a.Collector)
	a.hasSeveralArgoCDs = len(installation) > 0 // the first has no entry
	for _, each := range trees {
		a.addTree(each, installation[each])
	}
	a.faults.report(a.Collector)
	namesClusters := slices.ContainsFunc(a.applications, func(each *deployment.Application) bool {
		return each.Cluster != a.applications[0].Cluster
	})
	for i, application := range a.applications {
		application.DestinationCluster.Kinds.AddCRDs(application.Resources, "")
		parent := a.nodes[i].parent.ancestor(func(above *node) bool { return !above.isSet() })
		if a.byNode[parent] != nil {
			application.Parent = a.byNode[parent].Application
		}
		if namesClusters {
			application.ReportedCluster = application.Cluster
		}
	}
	parallel.Each(ctx, len(a.nodes), func(i int) { a.finish(ctx, a.nodes[i], a.applications[i]) })
	a.contentsOf("", inCluster).Unmanaged = a.unmanaged(trees)
	a.checkOwnObjects(trees, installation)
	a.checkRootValues(trees)
	result := a.result()
	result.HelmVersion = r.HelmVersion
	result.Coverage = a.coverage(trees)
	result.Deployers = a.deployers(ctx, trees, installation)
	result.RootCharts = a.rootCharts(trees, installation)
	a.configureHubs(trees)
	return result
}

// hubName names the Argo CD of an installation's first cluster, or of one that it deploys Applications to.
func hubName(installation, hostCluster string) string {
	return strings.TrimSpace(installation + " " + hostCluster)
}

func (a *assembly) addTree(t *appTree, installation string) {
	a.faults.add(a.Collector, t.err, model.Resource{}, false)
	a.onHub[installation] = append(a.onHub[installation], t.resources...)
	repeated := map[*node]bool{}
	redeployed := t.redeployed()
	for _, n := range t.nodes {
		hub := hubName(installation, n.hostCluster)
		if n.parent.isSet() {
			repeated[n] = repeated[n.parent]
		} else {
			repeated[n] = redeployed[n] || a.isRepeat(hub, n)
		}
		if repeated[n] {
			continue
		}
		if n.isSet() {
			a.faults.add(a.Collector, n.err, n.Resource, n.hasStandInCluster())
			a.checkSetName(hub, n)
			continue
		}
		err := a.excuseCluster(n, withoutFaults(n.err, isOfStandIn))
		a.faults.add(a.Collector, err, n.Resource, n.hasStandInCluster())
		a.addApplication(n, hub)
		target := hubName(installation, a.destinationOf(n))
		a.onHub[target] = append(a.onHub[target], n.output.Resources...)
	}
}

// redeployed returns the entry's own nodes that a parent deploys too, from the same document, and so overwrites.
func (t *appTree) redeployed() map[*node]bool {
	documentOf := func(n *node) copyKey {
		at := model.Position{File: n.Origin.File, Line: n.Origin.Line}
		return copyKey{hostCluster: n.hostCluster, kind: n.Kind, name: n.Name, at: at}
	}
	deployed := map[copyKey]bool{}
	isParent := map[*node]bool{}
	for _, n := range t.nodes {
		if n.parent != nil {
			deployed[documentOf(n)] = true
			isParent[n.parent] = true
		}
	}
	found := map[*node]bool{}
	for _, n := range t.nodes {
		found[n] = n.parent == nil && !isParent[n] && deployed[documentOf(n)]
	}
	return found
}

func (a *assembly) addApplication(n *node, hub string) {
	destination := a.contentsOf(hub, argo.ReadDestination(n.Body()))
	application := newApplication(n.Resource, hub, destination.Cluster, a.contentsOf(hub, inCluster).Cluster)
	application.Sources = n.sources
	for above := n; above != nil; above = above.parent {
		application.ReadByParent = append(application.ReadByParent, a.valuesNamedBy(above.Origin.File)...)
	}
	application.Resources = n.output.Resources
	application.Bases = n.output.Bases
	application.AskedAPIs = askedAPIs(n.output.Charts)
	application.IsUncertain = n.isUncertain
	application.HasStandInCluster = n.hasStandInCluster()
	application.StandIn = application.HasStandInCluster || n.holdsStandIn()
	application.DirectoryBytes = n.directoryBytes
	if n.err != nil {
		application.Failure = secret.Mask(diag.All(n.err)[0].Message)
	}
	if n.outOfFocus != nil {
		application.Failure = "it is not rendered, since the change cannot reach it"
	}
	if n.parent.isSet() {
		application.Set = n.parent.Object
		// What a template says outright is certain, so a set with only stand-ins is still checked by itself.
		a.expandedSets[n.parent.Name] = a.expandedSets[n.parent.Name] || !n.isForStandIn
	}
	destination.Applications = append(destination.Applications, application)
	a.applications = append(a.applications, application)
	a.nodes = append(a.nodes, n)
	a.byNode[n] = application
}

// isRepeat reports whether another tree has the same document, or a fetched copy of it.
func (a *assembly) isRepeat(hub string, n *node) bool {
	exact := keyOf(hub, n.Resource)
	anywhere := exact
	anywhere.at = model.Position{}
	other := a.seen[anywhere]
	isFetchedCopy := other != nil && (other.Origin.Via != "") != (n.Origin.Via != "")
	if a.seen[exact] != nil || isFetchedCopy {
		return true
	}
	a.seen[exact] = n
	a.seen[anywhere] = n
	return false
}

func newApplication(resource model.Resource, hub string, to, hubCluster *deployment.Cluster) *deployment.Application {
	destination := to.Address
	destination.Namespace = argo.ReadDestination(resource.Body()).Namespace
	application := &deployment.Application{
		Application: &model.Application{
			Resource:    resource,
			Hub:         hub,
			Cluster:     to.Name,
			Project:     manifest.String(resource.Body(), "spec", "project"),
			Destination: destination,
		},
		DestinationCluster: to,
		HubCluster:         hubCluster,
	}
	if paths := argo.SourcePaths(resource.Body()); len(paths) > 0 {
		application.ValuesPath = slices.Concat(paths[0], model.Path{"helm"})
	}
	return application
}

// contentsOf returns what a hub deploys to a cluster.
func (a *assembly) contentsOf(hub string, to model.Destination) *deployment.Contents {
	key := clusterKey{hub, a.clusters.resolve(to)}
	if known := a.byCluster[key]; known != nil {
		return known
	}
	if a.hubs[hub] == nil {
		a.hubs[hub] = &deployment.Hub{Name: hub, ExpandedSets: a.expandedSets}
	}
	registration, hasSecret := a.clusters.find(key.address)
	contents := &deployment.Contents{Hub: a.hubs[hub], Cluster: &deployment.Cluster{
		Name:       key.address.Name,
		Labels:     registration.Labels,
		Address:    key.address,
		IsHub:      key.address.Server == argo.InClusterServer,
		HasSecret:  hasSecret,
		Project:    registration.Project,
		Namespaces: registration.Namespaces,
		Kinds:      a.Renderer.Kinds.NewTable(a.Kubernetes),
	}}
	a.byCluster[key] = contents
	a.contents = append(a.contents, contents)
	return contents
}

// finish settles the namespaces of custom resources, now that the cluster's CRDs are known, and looks for drift.
func (a *assembly) finish(ctx context.Context, n *node, application *deployment.Application) {
	settle := func(resources []model.Resource) ([]model.Resource, error) {
		return a.Renderer.Settle(resources, application.Destination.Namespace, application.DestinationCluster.Kinds)
	}
	application.Resources, _ = settle(n.output.Resources) // a failure was reported when they were first settled
	application.Evidence = n.output
	application.Evidence.Resources = application.Resources
	if a.isOnlyFollowed(n) {
		return
	}
	application.Evidence.FindDrifts(func(vary string) ([]model.Resource, error) {
		return settle(a.renderApplication(ctx, n, vary).output.Resources)
	})
}

// unmanaged returns the entries' own objects, less those that an Application deploys too.
func (a *assembly) unmanaged(trees []*appTree) []model.Resource {
	type document struct {
		file   string
		line   int
		object string
	}
	documentOf := func(resource model.Resource) document {
		// What comes from a fetched chart is placed at whatever asked for it.
		if resource.Origin.Via != "" {
			return document{file: resource.Origin.Via, object: resource.String()}
		}
		return document{resource.Origin.File, resource.Origin.Line, resource.String()}
	}
	deployed := map[document]bool{}
	for _, application := range a.applications {
		for _, resource := range application.Resources {
			deployed[documentOf(resource)] = true
		}
	}
	var unmanaged []model.Resource
	for _, each := range trees {
		for _, resource := range each.resources {
			if !deployed[documentOf(resource)] {
				unmanaged = append(unmanaged, resource)
			}
		}
	}
	return unmanaged
}

func (a *assembly) result() Result {
	result := Result{Applications: a.applications, Projects: projectsOf(a.onHub, a.clusters), Clusters: a.clusters}
	for _, project := range result.Projects {
		for _, name := range project.Hubs {
			hub := a.contentsOf(name, inCluster).Hub
			hub.Projects = append(hub.Projects, project)
		}
	}
	for i, summary := range deployment.Summaries(a.applications) {
		hub := a.hubs[a.applications[i].Hub]
		if !a.applications[i].HasStandInCluster {
			hub.Applications = append(hub.Applications, summary)
		}
	}
	for _, contents := range a.contents {
		index := deployment.NewIndex(*contents)
		contents.Hub.Settings = append(contents.Hub.Settings, index.Settings()...)
		result.Indexes = append(result.Indexes, index)
	}
	projectNames := deployment.ProjectNames(result.Projects)
	for _, name := range slices.Sorted(maps.Keys(a.hubs)) {
		a.hubs[name].ProjectNames = projectNames
		result.Hubs = append(result.Hubs, a.hubs[name])
	}
	return result
}
