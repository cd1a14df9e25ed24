package compiler

import (
	"context"

	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/pipeline"
	"github.com/garboard/garboard/compiler/model"
)

// Clusters evaluates a fleet without rendering it, which is quick and contacts
// nothing. It leaves out the clusters that have a fault.
func Clusters(ctx context.Context, dir string) ([]model.Cluster, error) {
	space, err := openFleet(dir)
	if err != nil {
		return nil, err
	}
	return pipeline.Clusters(ctx, space)
}

// Outline is what is known of a fleet before any addon meets a cluster.
type Outline struct {
	Root string
	// Clusters are without their addons. Faulty holds those that have a fault of
	// their own, with only their names and, if they state them, their labels and hub.
	Clusters []model.Cluster
	Faulty   []model.Cluster
}

// ReadOutline is for a caller that must know the clusters in order to select some.
func ReadOutline(ctx context.Context, dir string) (Outline, error) {
	space, err := openFleet(dir)
	if err != nil {
		return Outline{}, err
	}
	outline := Outline{Root: space.Root()}
	outline.Clusters, outline.Faulty, err = pipeline.Outline(ctx, space)
	return outline, err
}

// Addons returns where each of a fleet's addons is defined, as far as that can
// be told of one that has errors. It renders nothing.
func Addons(dir string) (map[string]model.Position, error) {
	space, err := openFleet(dir)
	if err != nil {
		return nil, err
	}
	return fleet.Definitions(space), nil
}

// ChartDefaults returns the default values of an addon's chart, or nil.
func (r *Result) ChartDefaults(cluster, addon string) map[string]any {
	return r.run.ChartDefaults(cluster, addon)
}

// UnusedRights returns the entries of a project that admit nothing of what its Applications deploy.
func (r *Result) UnusedRights(name string) []model.Note {
	return r.RightsUnusedBy(name, r.Applications)
}

// RightsUnusedBy is UnusedRights for other Applications, such as the fleet's together with the published ones.
func (r *Result) RightsUnusedBy(name string, applications []*model.Application) []model.Note {
	return r.run.UnusedRights(name, applications)
}

// Address returns the name and server by which Argo CD knows an Application's cluster.
func (r *Result) Address(application *model.Application) model.Destination {
	return r.run.Address(application)
}
