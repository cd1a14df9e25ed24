package compiler

import (
	"context"
	"slices"

	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/generate"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
)

// Clusters evaluates a fleet without rendering it, which is quick and contacts
// nothing. It leaves out the clusters that have a fault.
func Clusters(ctx context.Context, dir string) ([]model.Cluster, error) {
	space, err := openFleet(dir)
	if err != nil {
		return nil, err
	}
	var clusters []model.Cluster
	if spec, _ := fleet.Load(ctx, space); spec != nil {
		for _, cluster := range spec.Clusters {
			clusters = append(clusters, cluster.Cluster)
		}
	}
	return clusters, ctx.Err()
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
	for _, each := range r.rendered {
		for _, rendered := range each.Rendered {
			if each.Name != cluster || rendered.Name != addon || rendered.Helm == nil || rendered.Err != nil {
				continue
			}
			if outline, err := rendered.Output.Charts[0].Chart.Outline(); err == nil {
				return outline.Defaults
			}
		}
	}
	return nil
}

// UnusedRights returns the entries of a project that admit nothing of what its Applications deploy.
func (r *Result) UnusedRights(name string) []model.Note {
	i := slices.IndexFunc(r.Projects, func(project model.Project) bool { return project.Name == name })
	if i < 0 {
		return nil
	}
	project := r.Projects[i]
	policy, err := argo.ReadPolicy(project.Object)
	if err != nil {
		return nil
	}

	addresses := map[string]model.Destination{}
	for _, cluster := range r.rendered {
		addresses[cluster.Name] = generate.Address(cluster.Cluster)
	}
	var usage argo.Usage
	usage.AddSource(r.Fleet.Repo)
	for _, application := range r.Applications {
		if application.Project == name {
			usage.Add(application, addresses[application.Cluster])
		}
	}
	return usage.Unused(policy, project.Origin)
}
