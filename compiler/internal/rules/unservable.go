package rules

import (
	"encoding/json"
	"strings"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/suggest"
)

// This file holds the part of invalid-object that no schema states.

func checkClusterConfig(object *model.Object) []finding {
	if !isClusterSecret(object) {
		return nil
	}
	config := argo.SecretData(object)["config"]
	mayBePlaceholder := !strings.Contains(config.Value, ":") || strings.ContainsAny(config.Value, "<$[")
	if mayBePlaceholder || json.Valid([]byte(config.Value)) {
		return nil
	}
	return []finding{{
		path:    config.Path,
		message: sayf("%s: its config is not JSON, so Argo CD cannot load the cluster", object),
		hint:    "write it as JSON, with no trailing comma",
	}}
}

// setAPIVersion returns the rewrite of an object's apiVersion, for a finding that stands at its kind.
func setAPIVersion(item deployment.Item, apiVersion string) []diag.Rewrite {
	if apiVersion == "" {
		return nil
	}
	return []diag.Rewrite{{Action: diag.Set, From: item.APIVersion, To: apiVersion, At: item.Origin.At("apiVersion")}}
}

// checkUnservable reports what no cluster would accept, whatever else it has.
func checkUnservable(p clusterPass, item deployment.Item) {
	if item.Cluster.Described {
		return // missing-crd knows more, and every addon has a namespace
	}
	served := servingOf(item)
	// A CRD's group must have a dot, so a group without one can only be built in.
	isBuiltinGroup := !strings.Contains(item.Group(), ".") && item.Group() != "extensions"
	namespaced, isScopeKnown := item.Cluster.Kinds.Scope(item.Object)
	meantKind := argo.MeantKind(item.Object)
	switch {
	case (argo.IsOwnKind(item.Object) || meantKind != "") && item.APIVersion != argo.APIVersion:
		p.report(item, finding{
			path:     model.Path{"apiVersion"},
			message:  sayf("Argo CD has no %s in %s", item.Kind, item.APIVersion),
			hint:     "use apiVersion: " + argo.APIVersion,
			rewrites: diag.SetString(item.APIVersion, argo.APIVersion),
		})
	case meantKind != "":
		p.report(item, finding{
			path:       model.Path{"kind"},
			message:    sayf("Argo CD has no kind %s", item.Kind),
			correction: suggest.Correction{Written: item.Kind, Meant: meantKind},
		})
	case served.State == kube.Unknown && isBuiltinGroup:
		f := finding{
			path:     model.Path{"kind"},
			message:  sayf("Kubernetes has no %s in %s", item.Kind, item.APIVersion),
			hint:     useInstead(served, ""),
			rewrites: setAPIVersion(item, served.Replacement),
		}
		if f.hint == "" {
			f = withNearKind(f, item)
		}
		p.report(item, f)
	case namespaced && isScopeKnown && item.Namespace == "" && !isNotSynced(item):
		p.reportApplication(item.Application, finding{
			path:    model.Path{"spec", "destination"},
			message: sayf("%s has no destination namespace, and deploys objects that name none", item.Application),
			hint:    "set spec.destination.namespace",
		})
	}
}
