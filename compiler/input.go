package compiler

import (
	"context"

	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/generate"
	"github.com/garboard/garboard/compiler/internal/handwritten"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/internal/rules"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
)

// ruleInput presents a compiled fleet to the rules.
func (r *Result) ruleInput(_ context.Context, _ *render.Renderer, spec *fleet.Fleet, clusters []*render.Cluster) *rules.Input {
	input := &rules.Input{Fleet: spec}
	byName := map[string]*rules.Cluster{}
	evidence := map[[2]string]render.Output{}
	for _, cluster := range clusters {
		known := &rules.Cluster{
			Name: cluster.Name, Labels: cluster.Labels, Address: generate.Address(cluster.Cluster),
			HasSecret: cluster.Register != nil, Kinds: cluster.Kinds, Complete: cluster.Complete(),
		}
		byName[cluster.Name], input.Clusters = known, append(input.Clusters, known)
		for _, addon := range cluster.Rendered {
			evidence[[2]string{cluster.Name, addon.Name}] = addon.Output
		}
	}
	for _, application := range r.Applications {
		app := &rules.App{
			Application: application, On: byName[application.Cluster], Home: byName[application.Hub], Made: true,
			Evidence: evidence[[2]string{application.Cluster, application.Addon}],
		}
		if to, known := application.Destination, app.On.Address; to.Server != "" && to.Server != known.Server || to.Name != "" && to.Name != known.Name {
			// A layer has pointed it elsewhere.
			app.On = &rules.Cluster{Address: to, Kinds: app.On.Kinds}
		}
		for _, resource := range application.Resources {
			app.DirectoryBytes += len(resource.YAML)
		}
		input.Apps = append(input.Apps, app)
	}
	for _, project := range r.Projects {
		policy, _ := argo.ReadPolicy(project.Object)
		input.Projects = append(input.Projects, &rules.Project{Project: project, Policy: policy, Builtin: project.Name == spec.Settings.Name})
	}
	// A project with a fault of its own, or on no hub, is still declared.
	for _, project := range spec.Projects {
		if project.Broken || len(project.Hubs) == 0 {
			declared := model.Project{Resource: model.Resource{Object: &model.Object{Name: project.Name}}}
			for _, cluster := range clusters {
				if project.Broken {
					declared.Hubs = append(declared.Hubs, cluster.Name)
				}
			}
			input.Projects = append(input.Projects, &rules.Project{Project: declared})
		}
	}
	handwritten.AddRendered(input, r.collector)
	return input
}
