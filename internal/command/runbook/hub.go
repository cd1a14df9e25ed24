package runbook

import (
	"bytes"
	"maps"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/shell"
	"github.com/garboard/garboard/internal/tree"
)

const applicationCRD = "applications.argoproj.io"

func (p *planner) bootstrapHub() {
	hub, addons := p.cluster.Name, p.foundation()
	root := p.syncing(tree.Hub(hub))
	p.describe("Bootstraps the hub %s. It can be run again, and from any folder.", hub)
	p.describe("Run `garboard publish --push` first: Argo CD will follow the branch %s.", p.result.Fleet.Branch)
	p.describeSettings()
	p.requireAnswer(hub)
	if p.Tree != "" {
		p.code(`[ -f "$tree/%s" ] || fail "$tree holds no generated tree. Run garboard compile, or name another in GARBOARD_TREE."`, tree.Marker)
	}
	if !slices.ContainsFunc(addons, definesApplications) {
		p.code(`exists %s '' customresourcedefinitions %s ||`, contextOf(hub), applicationCRD)
		p.code("\tfail %s", shell.Quote("no addon installs Argo CD on "+hub+", and it has none. Install it yourself, or see: garboard add argocd"))
	}

	p.step("Namespaces")
	p.applyNamespaces(addons)
	if crds := filter(objectsOf(addons...), isPreparatory(crdKind)); len(crds) > 0 {
		p.step("CRDs")
		for _, addon := range addons {
			p.send("apply", addon, filter(objectsOf(addon), isPreparatory(crdKind)))
		}
		p.retry("established "+contextOf(hub)+" "+shell.Join(namesOf(crds)...), "")
	}
	for _, addon := range addons {
		p.step("%s, in wave %d", addon.Addon, addon.Wave)
		for _, dependency := range addon.After {
			p.comment("It follows %s: %s.", dependency.Addon, dependency.Reason)
		}
		_, objects := split(objectsOf(addon), isPreparatory("namespace", crdKind))
		for _, phase := range []argo.SyncPhase{argo.PreSync, argo.Sync, argo.PostSync} {
			inPhase := func(object *model.Object) bool { return slices.Contains(argo.SyncPhasesOf(object), phase) }
			p.sync(addon, filter(objects, inPhase), "")
		}
	}

	p.step("%s: Argo CD takes over from here", root.Folder)
	for _, wave := range groupBy(objectsOf(root), argo.WaveOf) {
		p.send("apply", root, wave)
	}
	p.say("%s is bootstrapped.", hub)
	for _, spoke := range p.spokes() {
		p.say("Next, if it is new: garboard bootstrap %s", spoke.Name)
	}
}

func (p *planner) describeSettings() {
	p.describe("")
	p.describe("It needs a kubeconfig. The settings come after the functions, and the")
	p.describe("environment can replace each, as in %s=my-context.", environmentName(contextVariable(p.cluster.Name)))
}

// isPreparatory tests for objects of the given kinds that can be applied ahead of their addon.
func isPreparatory(kinds ...string) func(*model.Object) bool {
	return func(object *model.Object) bool {
		return isKind(kinds...)(object) && object.Name != "" && argo.PhasesOf(object).Sync
	}
}

// foundation returns the addons without which Argo CD cannot start to sync, in wave order.
func (p *planner) foundation() []*model.Application {
	addons, needed := p.addonsOf(p.cluster.Name), map[string]bool{}
	var need func(name string)
	need = func(name string) {
		i := slices.IndexFunc(addons, func(each *model.Application) bool { return each.Addon == name })
		if i < 0 || needed[name] {
			return
		}
		needed[name] = true
		for _, dependency := range addons[i].After {
			need(dependency.Addon)
		}
	}
	for _, addon := range addons {
		if argo.HoldsController(addon.Resources) || definesApplications(addon) || slices.ContainsFunc(objectsOf(addon), p.configuresArgoCD) {
			need(addon.Addon)
		}
	}
	return slices.DeleteFunc(addons, func(each *model.Application) bool { return !needed[each.Addon] })
}

func definesApplications(addon *model.Application) bool {
	return slices.Contains(namesOf(filter(objectsOf(addon), isKind(crdKind))), applicationCRD)
}

// configuresArgoCD reports whether an object is, or makes, Argo CD's settings or its credentials for a repository.
func (p *planner) configuresArgoCD(object *model.Object) bool {
	return object.Namespace == p.result.Fleet.ArgoNamespace &&
		(kindOf(object) == "configmap" && object.Name == "argocd-cm" || bytes.Contains(object.JSON, []byte(`"`+argo.SecretTypeLabel+`":"repo`)))
}

// applyNamespaces applies those that the addons render, and bare ones for the others that they use.
func (p *planner) applyNamespaces(addons []*model.Application) {
	bare := map[string]bool{p.result.Fleet.ArgoNamespace: true}
	for _, object := range objectsOf(addons...) {
		if object.Namespace != "" && !kube.BuiltinNamespace(object.Namespace) {
			bare[object.Namespace] = true
		}
	}
	for _, addon := range addons {
		rendered := filter(objectsOf(addon), isPreparatory("namespace"))
		p.send("apply", addon, rendered)
		for _, namespace := range rendered {
			delete(bare, namespace.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(bare)) {
		p.call("ensure_namespace", contextOf(p.cluster.Name), name)
	}
}
