package rules

import (
	"slices"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

var removedAPI = rule{
	id:       ruleid.RemovedAPI,
	severity: model.Error,
	summary:  "An API version that the cluster's Kubernetes no longer serves",
	doc: "It goes by each cluster's `kubernetes`, so raising that first shows what an upgrade would break. " +
		"In hand-written files it needs `--kubernetes`.",
	cluster: checkRemovedAPIs,
}

func checkRemovedAPIs(p clusterPass) {
	for _, item := range p.Items {
		served := servingOf(item)
		if served.State != kube.Removed || !isSent(item.Object) {
			continue
		}
		p.report(item, finding{
			path:     model.Path{"apiVersion"},
			message:  sayf("%s uses %s, which Kubernetes removed in %s", item, item.APIVersion, served.Since.Release()),
			hint:     useInstead(served, "the kind has no successor; remove the object"),
			rewrites: moveToSuccessor(item, served),
		})
	}
}

// moveToSuccessor changes the apiVersion, unless the same fields would then mean something else.
func moveToSuccessor(item deployment.Item, served kube.Availability) []diag.Rewrite {
	// An empty selector picks no pod in policy/v1beta1, and every pod in policy/v1.
	if item.Kind == "PodDisruptionBudget" && isEmptySelector(manifest.Map(item.Body(), "spec", "selector")) {
		return nil
	}
	// These have other defaults in their successors.
	if slices.Contains(changedDefaults, item.Kind) {
		return nil
	}
	return diag.SetString(item.APIVersion, served.Replacement)
}

func isEmptySelector(selector map[string]any) bool {
	expressions, _ := selector["matchExpressions"].([]any)
	return len(manifest.Map(selector, "matchLabels")) == 0 && len(expressions) == 0
}

var changedDefaults = []string{
	"CustomResourceDefinition", "DaemonSet", "Deployment", "StatefulSet",
	"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration",
}
