package rules

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
)

// checkUnservable adds to invalid-object what no schema says.
func (p *Pass) checkUnservable(item Item) {
	if argo.IsSecret(item.Object) && item.Labels[argo.SecretTypeLabel] == "cluster" {
		if config := argo.SecretData(item.Object)["config"]; strings.Contains(config.Value, ":") && !json.Valid([]byte(config.Value)) && !strings.ContainsAny(config.Value, "<$[") {
			p.report(item, finding{path: config.Path, message: item.String() + ": its config is not JSON, so Argo CD cannot load the cluster", hint: "write it as JSON, with no trailing comma"})
		}
	}
	if p.Fleet != nil || !isSent(item.Object) {
		return // in a fleet, missing-crd knows more, and every addon has a namespace
	}
	served := kube.Served(item.On.Kinds.Version, item.APIVersion, item.Kind)
	namespaced, known := item.On.Kinds.Scope(item.Object)
	switch {
	case argo.IsOwnKind(item.Object) && item.APIVersion != argo.Group+"/v1alpha1":
		p.report(item, finding{path: model.Path{"apiVersion"}, message: fmt.Sprintf("Argo CD has no %s in %s", item.Kind, item.APIVersion), hint: "use apiVersion: argoproj.io/v1alpha1"})
	case served.State == kube.Unknown && !strings.Contains(item.Group(), ".") && item.Group() != "extensions":
		// A CRD's group must have a dot, so whatever else the cluster has, it lacks this.
		p.report(item, finding{
			path: model.Path{"kind"}, message: fmt.Sprintf("Kubernetes has no %s in %s", item.Kind, item.APIVersion),
			hint: cmp.Or(useInstead(served, ""), p.findProvider(item)),
		})
	case namespaced && known && item.Namespace == "" && item.App != nil && item.Object != item.App.Object:
		p.reportApp(item.App, finding{
			path: model.Path{"spec", "destination"}, hint: "set spec.destination.namespace",
			message: item.App.title() + " has no destination namespace, and deploys objects that name none",
		})
	}
}
