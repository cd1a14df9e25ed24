package rules

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/suggest"
)

var missingCRD = rule{
	id: "missing-crd", severity: model.Error,
	summary: "A kind or version that nothing provides on that cluster",
	doc: "Argo CD fails the sync before it applies anything. Turn on the addon that has the CRD. If the cluster has the kind from elsewhere, " +
		"list it in the cluster's `crds` or `apis`; if a controller creates it at run time, in that addon's `apis`. " +
		"It does not apply to hand-written files, since what their clusters have besides is unknown.",
	run: func(p *Pass) {
		for _, item := range p.items {
			if message, hint := p.whyMissing(item); message != "" && isSent(item.Object) {
				f := finding{path: model.Path{"kind"}, message: message, hint: hint}
				if item.App.Addon == "" {
					// The hub is asked for External Secrets by a registration, and may well have it from elsewhere.
					f.severity = model.Warning
				}
				p.report(item, f)
			}
		}
	},
}

func (p *Pass) whyMissing(item Item) (message, hint string) {
	if p.Fleet == nil || !item.On.Complete {
		return "", ""
	}
	table := item.On.Kinds
	declare := fmt.Sprintf("if the cluster has it from elsewhere, add to the cluster  apis: [%q]", item.APIVersion+"/"+item.Kind)
	if custom, ok := table.Custom(item.Object); ok {
		if slices.Contains(custom.Versions, path.Base(item.APIVersion)) {
			return "", ""
		}
		return fmt.Sprintf("%s uses %s, but the cluster serves %s only as %s", item, item.APIVersion, item.Kind, strings.Join(custom.Versions, ", ")),
			"use one of those versions, or change the version of " + cmp.Or(custom.Addon, "its CRD")
	}
	switch served := kube.Served(table.Version, item.APIVersion, item.Kind); served.State {
	case kube.Available, kube.Removed:
		return "", ""
	case kube.NotYet:
		return fmt.Sprintf("%s uses %s, which Kubernetes has only from %s", item, item.APIVersion, served.Since.Release()), useInstead(served, declare)
	case kube.OffByDefault:
		return fmt.Sprintf("%s uses %s, which an API server serves only when told to", item, item.APIVersion), useInstead(served, declare)
	default:
		if served.Replacement != "" {
			return fmt.Sprintf("Kubernetes has no %s in %s", item.Kind, item.APIVersion), useInstead(served, "")
		}
	}
	if argo.IsOwnKind(item.Object) && item.APIVersion == argo.Group+"/v1alpha1" && item.App.Hub == item.On.Name {
		return "", "" // a hub runs Argo CD, whoever installed it
	}
	return fmt.Sprintf("nothing provides the kind %s of %s, which %s needs", item.Kind, item.APIVersion, item), cmp.Or(p.findProvider(item), declare)
}

func useInstead(served kube.Availability, otherwise string) string {
	if served.Replacement == "" {
		return otherwise
	}
	return "use apiVersion: " + served.Replacement
}

// findProvider looks for a slip in the kind's name or group, and for an addon that has it on other clusters.
func (p *Pass) findProvider(item Item) string {
	for _, cluster := range p.Clusters {
		if custom, _ := cluster.Kinds.Custom(item.Object); custom.Addon != "" && item.App != nil && custom.Addon != item.App.Addon {
			return fmt.Sprintf("%s provides it on other clusters; turn that on here too", custom.Addon)
		}
	}
	names := item.On.Kinds.Names(item.Group())
	for _, api := range kube.BuiltinAPIs(item.On.Kinds.Version) {
		if path.Dir(api) == item.APIVersion {
			names = append(names, path.Base(api))
		} else if path.Base(api) == item.Kind && !strings.Contains(item.Group(), ".") {
			return "use apiVersion: " + path.Dir(api)
		}
	}
	return suggest.Hint(item.Kind, names)
}
