package handwritten

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/handwritten/appset"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/ruleid"
)

// Rendered is the hand-written Argo CD objects that a fleet's addons render on a hub.
type Rendered struct {
	Projects     []*deployment.Project
	Applications []*deployment.Application
	// ExpandedSets holds the names of the ApplicationSets that gave an Application.
	ExpandedSets map[string]bool
}

// ReadRendered finds the AppProjects, Applications and ApplicationSets among the
// objects of a hub's addons. Their sources are not followed: the lock does not
// pin those, so they would change a fleet's findings with no commit.
func ReadRendered(
	ctx context.Context,
	hub *deployment.Cluster, spokes []*deployment.Cluster, addons []*deployment.Application, collector *diag.Collector,
) Rendered {
	r := &renderedReader{
		Rendered:  Rendered{ExpandedSets: map[string]bool{}},
		collector: collector,
		hub:       hub,
		known:     map[model.Destination]*deployment.Cluster{},
	}
	isOwnKind := func(resource model.Resource) bool { return argo.IsOwnKind(resource.Object) }
	owners := slices.DeleteFunc(slices.Clone(addons), func(addon *deployment.Application) bool {
		return !slices.ContainsFunc(addon.Resources, isOwnKind)
	})
	if len(owners) == 0 {
		return r.Rendered
	}
	r.addClusters(spokes, addons)
	for _, owner := range owners {
		r.addObjects(ctx, owner)
	}
	return r.Rendered
}

type renderedReader struct {
	Rendered
	collector *diag.Collector
	hub       *deployment.Cluster
	// secrets holds the clusters that the hub's Argo CD has a Secret for.
	secrets registry
	known   map[model.Destination]*deployment.Cluster
}

func (r *renderedReader) addClusters(spokes []*deployment.Cluster, addons []*deployment.Application) {
	for _, cluster := range append([]*deployment.Cluster{r.hub}, spokes...) {
		r.known[cluster.Address] = cluster
		if cluster.IsHub && !cluster.HasSecret {
			continue
		}
		labels := map[string]string{argo.SecretTypeLabel: "cluster"}
		maps.Copy(labels, cluster.Labels)
		secret := argo.ClusterSecret{Name: cluster.Address.Name, Server: cluster.Address.Server, Labels: labels}
		r.secrets.add([]argo.ClusterSecret{secret})
	}
	for _, addon := range addons {
		r.secrets.add(ClustersIn(addon.Resources))
	}
}

func (r *renderedReader) addObjects(ctx context.Context, owner *deployment.Application) {
	for _, project := range projectsIn(owner.Resources, owner.Hub, r.secrets) {
		project.Owner = owner
		r.Projects = append(r.Projects, project)
	}
	for _, resource := range owner.Resources {
		if !argo.IsOwnKind(resource.Object) {
			continue
		}
		switch resource.Kind {
		case "Application":
			report(r.collector, r.addApplication(resource, nil, owner), resource, owner)
		case "ApplicationSet":
			report(r.collector, r.addSet(ctx, resource, owner), resource, owner)
		}
	}
}

func (r *renderedReader) addSet(ctx context.Context, set model.Resource, owner *deployment.Application) error {
	inputs := appset.Inputs{
		Clusters:       r.secrets,
		HasAllClusters: true,
		Lines:          r.collector.Lines,
		Repositories:   refuseRepository,
	}
	applications, err := appset.Expand(ctx, set, inputs)
	for _, application := range applications {
		r.ExpandedSets[set.Name] = true
		err = errors.Join(err, r.addApplication(application, set.Object, owner))
	}
	return err
}

func refuseRepository(string, string) ([]appset.Repository, error) {
	return nil, &diag.Finding{
		Rule:    ruleid.NotChecked,
		Message: "the git generator reads a repository that the lock does not pin, so its Applications are not checked",
		Hint:    "run `garboard lint` on that repository",
	}
}

// addApplication returns the faults of the Application's destination. set may be nil.
func (r *renderedReader) addApplication(
	resource model.Resource, set *model.Object, owner *deployment.Application,
) error {
	address := r.secrets.resolve(argo.ReadDestination(resource.Body()))
	if r.known[address] == nil {
		r.known[address] = &deployment.Cluster{Name: address.Name, Address: address, Kinds: r.hub.Kinds}
	}
	application := newApplication(resource, owner.Hub, r.known[address], r.hub)
	application.Set = set
	application.Owner = owner
	application.Parent = owner.Application
	application.ReportedCluster = owner.Cluster
	for _, path := range argo.SourcePaths(resource.Body()) {
		values := inlineLayers(readSource(resource, path), model.Helm4)
		application.Sources = append(application.Sources, model.Source{Values: values})
	}
	r.Applications = append(r.Applications, application)
	return errors.Join(checkDestination(resource), r.checkRegistered(resource, address))
}

// checkRegistered notes a destination that is none of the hub's clusters. It may have others, registered by hand.
func (r *renderedReader) checkRegistered(application model.Resource, to model.Destination) error {
	target := to.Server + to.Name
	if _, isKnown := r.secrets.find(to); isKnown || to.Server == argo.InClusterServer || target == "" {
		return nil
	}
	return &diag.Finding{
		Rule:    ruleid.NotChecked,
		At:      application.Origin.At("spec", "destination"),
		Message: fmt.Sprintf("%s deploys to %s, which is no cluster of this hub in the fleet", application, target),
		Hint:    "mend the destination, or describe that cluster in the fleet",
	}
}
