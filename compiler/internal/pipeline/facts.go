package pipeline

import (
	"slices"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/internal/validate/kinds"
	"github.com/garboard/garboard/compiler/model"
)

// This file states a fleet's facts in the terms of the deployment model.

// addressedCluster returns what is known of a cluster without rendering it. table stands in for its kinds.
func addressedCluster(spec *fleet.ClusterSpec, table *kinds.Table) *deployment.Cluster {
	return &deployment.Cluster{
		Name:      spec.Name,
		Labels:    spec.Labels,
		Address:   spec.Address(),
		Origin:    &spec.Origin,
		IsHub:     spec.IsHub(),
		HasSecret: spec.Register != nil,
		Kinds:     table,
	}
}

func describedCluster(output *render.ClusterOutput) *deployment.Cluster {
	cluster := addressedCluster(output.ClusterSpec, output.Kinds)
	cluster.Described = true
	cluster.Complete = output.Complete()
	return cluster
}

// committed returns a generated Application that deploys to a cluster.
func committed(application *model.Application, to, hub *deployment.Cluster) *deployment.Application {
	return &deployment.Application{
		Application:        application,
		DestinationCluster: to,
		HubCluster:         hub,
		ReportedCluster:    application.Cluster,
		Committed:          true,
		DirectoryBytes:     sizeOf(application.Resources),
	}
}

func sizeOf(resources []model.Resource) int {
	size := 0
	for _, resource := range resources {
		size += len(resource.YAML)
	}
	return size
}

// addEvidence adds what is known of the sources that an addon was rendered from.
func addEvidence(application *deployment.Application, addon *render.Addon) {
	application.Evidence = addon.Output
	application.Bases = addon.Output.Bases
	for _, source := range application.Sources {
		if source.URL != "" {
			application.Upstreams = append(application.Upstreams, source)
		}
	}
	if chart := addon.Helm; chart != nil && chart.Git != "" {
		repository := model.Source{URL: chart.Git, Version: chart.Version, At: application.Sources[0].At}
		application.Bases = append(slices.Clip(application.Bases), repository)
	}
}

func policiesOf(spec *fleet.Fleet) []deployment.Policy {
	var policies []deployment.Policy
	for _, policy := range spec.Policies {
		check := func(object *model.Object, labels map[string]string) []deployment.Violation {
			if !policy.Covers(object) || !policy.Selector.Matches(labels) {
				return nil
			}
			var violations []deployment.Violation
			for _, each := range policy.Check(object) {
				violations = append(violations, deployment.Violation(each))
			}
			return violations
		}
		policies = append(policies, deployment.Policy{
			Name:     policy.Name,
			Message:  policy.Message,
			Severity: policy.Severity,
			Origin:   policy.Origin,
			Check:    check,
		})
	}
	return policies
}
