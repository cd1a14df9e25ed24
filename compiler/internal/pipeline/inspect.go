package pipeline

import (
	"context"
	"slices"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/limit"
	"github.com/garboard/garboard/internal/parallel"
)

// Outline reads the clusters of the fleet in a space, without their addons: those
// that are sound, and what is known of those that have a fault.
func Outline(ctx context.Context, space *workspace.Space) (sound, faulty []model.Cluster, err error) {
	ctx, stop := limit.Watch(ctx)
	defer stop()
	spec := fleet.Load(ctx, space, diag.NewCollector(space, nil), nil)
	if spec == nil {
		return nil, nil, whyEnded(ctx)
	}
	for _, cluster := range spec.Clusters {
		sound = append(sound, cluster.Cluster)
	}
	return sound, spec.Faulty, whyEnded(ctx)
}

// Clusters evaluates the fleet in a space without rendering it. It leaves out the clusters that have a fault.
func Clusters(ctx context.Context, space *workspace.Space) ([]model.Cluster, error) {
	ctx, stop := limit.Watch(ctx)
	defer stop()
	spec := fleet.Load(ctx, space, diag.NewCollector(space, nil), nil)
	if spec == nil {
		return nil, whyEnded(ctx)
	}
	clusters := make([]model.Cluster, len(spec.Clusters))
	parallel.Each(ctx, len(clusters), func(i int) {
		clusters[i] = spec.Clusters[i].Cluster
		if evaluation := spec.Evaluate(ctx, spec.Clusters[i]); evaluation != nil {
			clusters[i].Addons = evaluation.Placements
		}
	})
	return clusters, whyEnded(ctx)
}

// ChartDefaults returns the default values of an addon's chart, or nil.
func (r *Run) ChartDefaults(cluster, addon string) map[string]any {
	chart := r.charts[addonKey{cluster, addon}]
	if chart == nil {
		return nil
	}
	return chart.DefaultValues()
}

// ChartValues describes the values of an addon's chart, or returns nil.
func (r *Run) ChartValues(cluster, addon string) (*model.ValueSchema, error) {
	chart := r.charts[addonKey{cluster, addon}]
	if chart == nil {
		return nil, nil
	}
	return chart.DescribeValues()
}

// UnusedRights returns the entries of a project that admit nothing of what some Applications deploy.
func (r *Run) UnusedRights(name string, applications []*model.Application) []model.Note {
	i := slices.IndexFunc(r.Projects, func(project model.Project) bool { return project.Name == name })
	if i < 0 {
		return nil
	}
	project := r.Projects[i]
	policy, err := argo.ReadPolicy(project.Object)
	if err != nil {
		return nil
	}
	var usage argo.Usage
	usage.AddSource(r.Fleet.Repo)
	for _, application := range applications {
		if application.Project == name {
			usage.Add(application, r.Address(application))
		}
	}
	return usage.Unused(policy, project.Origin)
}

// Address returns the name and server by which Argo CD knows an Application's cluster, which the fleet may have lost.
func (r *Run) Address(application *model.Application) model.Destination {
	if address, isKnown := r.addresses[application.Cluster]; isKnown {
		return address
	}
	return model.Destination{Name: application.Cluster, Server: application.Destination.Server}
}

// Vendor lays the remote inputs of the run out in dir, for use as a mirror, and counts them.
func (r *Run) Vendor(ctx context.Context, dir string) (int, error) {
	if r.sources == nil {
		return 0, errNoTree
	}
	return r.sources.Vendor(ctx, dir)
}
