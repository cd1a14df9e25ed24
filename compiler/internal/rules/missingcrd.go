package rules

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/suggest"
)

var missingCRD = rule{
	id:       ruleid.MissingCRD,
	severity: model.Error,
	summary:  "A kind or version that nothing provides on that cluster",
	doc: "Argo CD fails the sync before it applies anything. Turn on the addon that has the CRD. " +
		"If the cluster has the kind from elsewhere, list it in the cluster's `crds` or `apis`; " +
		"if a controller creates it at run time, in that addon's `apis`. " +
		"It does not apply to hand-written files, since what their clusters have besides is unknown.",
	cluster: checkKinds,
}

func checkKinds(p clusterPass) {
	if p.Neighbours == nil {
		p.checker.noteKinds(p.Cluster)
	}
	for _, item := range p.Items {
		if !item.Cluster.Complete {
			continue
		}
		f, isMissing := whyMissing(item, &p.checker.providers)
		if !isMissing || !isSent(item.Object) {
			continue
		}
		f.path = model.Path{"kind"}
		if item.Generated {
			// A registration asks the hub for External Secrets, which it may well have from elsewhere.
			f.severity = model.Warning
		}
		p.report(item, f)
	}
}

func whyMissing(item deployment.Item, elsewhere *providers) (f finding, isMissing bool) {
	if custom, ok := item.Cluster.Kinds.Custom(item.Object); ok {
		if slices.Contains(custom.Versions, path.Base(item.APIVersion)) {
			return finding{}, false
		}
		return finding{
			message: sayf("%s uses %s, but the cluster serves %s only as %s",
				item, item.APIVersion, item.Kind, strings.Join(custom.Versions, ", ")),
			hint: "use one of those versions, or change the version of " + cmp.Or(custom.Addon, "its CRD"),
		}, true
	}
	served := servingOf(item)
	if served.State == kube.Available || served.State == kube.Removed {
		return finding{}, false
	}
	if argo.IsOwnKind(item.Object) && item.APIVersion == argo.APIVersion && item.Cluster.IsHub {
		return finding{}, false // a hub runs Argo CD, whoever installed it
	}

	api := item.APIVersion + "/" + item.Kind
	declare := fmt.Sprintf("if the cluster has it from elsewhere, add to the cluster  apis: [%q]", api)
	f.hint = useInstead(served, declare)
	switch {
	case served.State == kube.NotYet:
		f.message = sayf("%s uses %s, which Kubernetes has only from %s", item, item.APIVersion, served.Since.Release())
	case served.State == kube.OffByDefault:
		f.message = sayf("%s uses %s, which an API server serves only when told to", item, item.APIVersion)
	case served.Replacement != "":
		f.message = sayf("Kubernetes has no %s in %s", item.Kind, item.APIVersion)
		f.rewrites = setAPIVersion(item, served.Replacement)
	default:
		f.message = sayf("nothing provides the kind %s of %s, which %s needs", item.Kind, item.APIVersion, item)
		f = withNearKind(f, item)
		f.betterHint = elsewhere.hintFor(item)
	}
	return f, true
}

func useInstead(served kube.Availability, otherwise string) string {
	if served.Replacement == "" {
		return otherwise
	}
	return "use apiVersion: " + served.Replacement
}

// withNearKind improves a finding's hint if there is a slip in the object's kind or group.
func withNearKind(f finding, item deployment.Item) finding {
	table := item.Cluster.Kinds
	names := table.Names(item.Group())
	for _, api := range kube.BuiltinAPIs(table.Version) {
		apiVersion := path.Dir(api)
		kind := path.Base(api)
		if apiVersion == item.APIVersion {
			names = append(names, kind)
		} else if kind == item.Kind && !strings.Contains(item.Group(), ".") {
			f.hint = "use apiVersion: " + apiVersion
			f.rewrites = setAPIVersion(item, apiVersion)
			return f
		}
	}
	f.correction = suggest.Correct(item.Kind, names)
	return f
}

// providers remembers which addons bring each kind, on any cluster.
type providers struct {
	mutex  sync.Mutex
	addons map[argo.GroupKind][]string
}

func (p *providers) add(kinds []offered[argo.GroupKind]) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.addons == nil {
		p.addons = map[argo.GroupKind][]string{}
	}
	for _, kind := range kinds {
		if !slices.Contains(p.addons[kind.What], kind.Addon) {
			p.addons[kind.What] = append(p.addons[kind.What], kind.Addon)
		}
	}
}

// hintFor returns a function that names an addon which has an object's kind on other clusters.
func (p *providers) hintFor(item deployment.Item) func() string {
	kind := argo.GroupKind{Group: item.Group(), Kind: item.Kind}
	user := item.Application.Addon
	return func() string {
		for _, addon := range slices.Sorted(slices.Values(p.addons[kind])) {
			if addon != user {
				return addon + " provides it on other clusters; turn that on here too"
			}
		}
		return ""
	}
}
