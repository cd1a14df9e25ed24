package rules

import (
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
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
			path:    model.Path{"apiVersion"},
			message: sayf("%s uses %s, which Kubernetes removed in %s", item, item.APIVersion, served.Since.Release()),
			hint:    useInstead(served, "the kind has no successor; remove the object"),
		})
	}
}
