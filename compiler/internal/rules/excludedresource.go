package rules

import (
	"fmt"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/ruleid"
)

var excludedResource = rule{
	id:       ruleid.ExcludedResource,
	severity: model.Warning,
	summary:  "A kind that the hub's Argo CD is set to ignore",
	doc: "Argo CD never applies such an object, and still shows its Application as Synced. " +
		"Events and Leases are always excluded. Other kinds go by `resource.exclusions` and `resource.inclusions` " +
		"in the hub's `argocd-cm`. If the input lacks that, and the hub is known to run Argo CD 3.0 or later, " +
		"the stock list counts, which has Endpoints and EndpointSlices.",
	cluster: checkExclusions,
}

func (p clusterPass) exclusionOf(item deployment.Item) argo.Exclusion {
	return p.Hub.Config.ExclusionOf(item.Object, item.Cluster.Address.Server)
}

func checkExclusions(p clusterPass) {
	for _, item := range p.Items {
		if !item.IsDeployed() {
			continue
		}
		exclusion := p.exclusionOf(item)
		if exclusion.Cause == argo.NotExcluded {
			continue
		}
		f := finding{path: model.Path{"kind"}}
		var reason string
		switch exclusion.Cause {
		case argo.AlwaysExcluded:
			reason = "it always excludes that kind"
			f.hint = "remove the object; no setting changes this"
		case argo.ExcludedByDefault:
			reason = "its stock settings exclude that kind"
			f.hint = "set resource.exclusions in argocd-cm to a list without " + item.Kind
		case argo.InExclusions:
			reason = "its settings exclude that kind"
			f.hint = "take " + item.Kind + " out of the exclusions, or remove the object"
		case argo.NotInInclusions:
			reason = "its settings include only other kinds"
			f.hint = fmt.Sprintf("add to the inclusions  - {apiGroups: [%q], kinds: [%s]}", item.Group(), item.Kind)
		}
		f.message = sayf("Argo CD never applies %s: %s", item, reason)
		if exclusion.Path != nil {
			f.notes = []model.Note{{Message: "the setting", Position: exclusion.Origin.At(exclusion.Path...)}}
		}
		p.report(item, f)
	}
}
