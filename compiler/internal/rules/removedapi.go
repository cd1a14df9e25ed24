package rules

import (
	"fmt"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
)

var removedAPI = rule{
	id: "removed-api", severity: model.Error,
	summary: "An API version that the cluster's Kubernetes no longer serves",
	doc:     "It goes by each cluster's `kubernetes`, so raising that first shows what an upgrade would break. In hand-written files it needs `--kubernetes`.",
	run: func(p *Pass) {
		for _, item := range p.items {
			served := kube.Served(item.On.Kinds.Version, item.APIVersion, item.Kind)
			if served.State == kube.Removed && isSent(item.Object) {
				p.report(item, finding{
					path:    model.Path{"apiVersion"},
					message: fmt.Sprintf("%s uses %s, which Kubernetes removed in %s", item, item.APIVersion, served.Since.Release()),
					hint:    useInstead(served, "the kind has no successor; remove the object"),
				})
			}
		}
	},
}
