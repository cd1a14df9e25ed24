package handwritten

import (
	"errors"
	"maps"
	"slices"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/findings"
	"github.com/garboard/garboard/compiler/internal/handwritten/appset"
	"github.com/garboard/garboard/compiler/internal/rules"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/ruleid"
)

// AddRendered adds to a fleet's input the AppProjects, Applications and
// ApplicationSets that its addons render on hubs. Their sources are not
// followed: the lock does not pin them, so they would change a fleet's findings with no commit.
func AddRendered(input *rules.Input, collector *findings.Collector) {
	hubs := map[string]*hub{}
	for _, owner := range slices.Clone(input.Apps) {
		if owner.Addon == "" || owner.Cluster != owner.Hub || !slices.ContainsFunc(owner.Resources, func(each model.Resource) bool { return argo.IsOwnKind(each.Object) }) {
			continue
		}
		if hubs[owner.Hub] == nil {
			hubs[owner.Hub] = newHub(input, owner.Hub)
		}
		hubs[owner.Hub].add(owner, collector)
	}
}

// hub is what one Argo CD of a fleet knows.
type hub struct {
	input    *rules.Input
	clusters registry
	known    map[model.Destination]*rules.Cluster
}

func newHub(input *rules.Input, name string) *hub {
	h := &hub{input: input, known: map[model.Destination]*rules.Cluster{}}
	for i, spec := range input.Fleet.Clusters {
		if spec.Hub != name {
			continue
		}
		cluster := input.Clusters[i]
		h.known[cluster.Address] = cluster
		if spec.Name != name || cluster.HasSecret {
			labels := map[string]string{argo.SecretTypeLabel: "cluster"}
			maps.Copy(labels, cluster.Labels)
			h.clusters.add([]Cluster{{Cluster: appset.Cluster{Name: cluster.Address.Name, Server: cluster.Address.Server, Labels: labels}}})
		}
	}
	for _, app := range input.Apps {
		if app.Addon != "" && app.Cluster == name {
			h.clusters.add(ClustersIn(app.Resources))
		}
	}
	return h
}

func (h *hub) add(owner *rules.App, collector *findings.Collector) {
	for _, project := range projectsIn(owner.Resources, owner.Hub, h.clusters) {
		project.Owner = owner
		h.input.Projects = append(h.input.Projects, project)
	}
	world := appset.World{Clusters: h.clusters.forGenerators(), Closed: true, Lines: collector.Lines, Repositories: func(string, string) ([]appset.Repository, error) {
		return nil, &diag.Finding{Rule: ruleid.NotChecked, Message: "the git generator reads a repository that the lock does not pin, so its Applications are not checked", Hint: "run `garboard lint` on that repository"}
	}}
	for _, resource := range owner.Resources {
		if !argo.IsOwnKind(resource.Object) || resource.Kind == "AppProject" {
			continue
		}
		applications, err := []model.Resource{resource}, error(nil)
		if resource.Kind == "ApplicationSet" {
			applications, err = appset.Expand(resource, world)
		}
		for _, application := range applications {
			app := h.app(application, owner)
			if app.Made = application.Object != resource.Object; app.Made {
				app.Set = resource.Object
			}
			h.input.Apps, err = append(h.input.Apps, app), errors.Join(err, checkDestination(application), h.checkRegistered(app))
		}
		report(collector, err, resource, model.Diagnostic{Addon: owner.Addon, Clusters: []string{owner.Cluster}})
	}
}

// checkRegistered notes a destination that is none of the hub's clusters. It may have others, registered by hand.
func (h *hub) checkRegistered(app *rules.App) error {
	to := app.On.Address
	if _, known := h.clusters.find(to); known || to.Server == argo.InClusterServer || to.Server+to.Name == "" {
		return nil
	}
	return &diag.Finding{
		Rule: ruleid.NotChecked, At: app.Origin.At("spec", "destination"), Hint: "mend the destination, or describe that cluster in the fleet",
		Message: app.String() + " deploys to " + to.Server + to.Name + ", which is no cluster of this hub in the fleet",
	}
}

func (h *hub) app(application model.Resource, owner *rules.App) *rules.App {
	address := h.clusters.resolve(argo.ReadDestination(application.Body()))
	if h.known[address] == nil {
		h.known[address] = &rules.Cluster{Name: address.Name, Address: address, Kinds: owner.On.Kinds}
	}
	app := newApp(application, owner.Hub, h.known[address], owner.On)
	app.Owner, app.Parent = owner, owner.Application
	for _, path := range argo.SourcePaths(application.Body()) {
		app.Sources = append(app.Sources, model.Source{Values: inlineLayers(readSource(application, path))})
	}
	return app
}
