package rules

import (
	"fmt"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/parallel"
	"github.com/garboard/garboard/internal/ruleid"
)

var policy = rule{
	id:       ruleid.Policy,
	severity: model.Error,
	summary:  "An object fails one of the fleet's own `policies`",
	doc: "Each regular field of the policy's `require` must be present in the object; " +
		"`field?:` means \"if present\". A policy sets its own severity.",
	cluster: func(p clusterPass) {
		for _, each := range p.checker.policies {
			parallel.Each(p.ctx, len(p.Items), func(i int) { checkPolicy(p, each, p.Items[i]) })
		}
	},
}

func checkPolicy(p clusterPass, policy deployment.Policy, item deployment.Item) {
	// An Application's manifest counts with the cluster that it deploys to, not with its hub.
	cluster := item.Cluster
	if item.Application != nil {
		cluster = item.Application.DestinationCluster
	}
	for _, violation := range policy.Check(item.Object, cluster.Labels) {
		reason := violation.Message
		if policy.Message != "" {
			reason = fmt.Sprintf("%s (%s)", policy.Message, violation.Message)
		}
		requiredAt := policy.Origin.At(append(model.Path{"require"}, violation.Path...)...)
		p.report(item, finding{
			path:     violation.Path,
			severity: policy.Severity,
			message:  sayf("%s breaks the policy %s: %s", item, policy.Name, reason),
			notes:    []model.Note{{Message: "required here", Position: requiredAt}},
		})
	}
}
