package runbook

import (
	"bytes"
	"maps"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/shell"
	"github.com/garboard/garboard/internal/tree"
)

const applicationCRD = "applications.argoproj.io"

func (p *planner) bootstrapHub() {
	hub := p.cluster.Name
	addons := p.bootstrapAddons()
	root := p.applicationFor(tree.Hub(hub))

	p.describe("Bootstraps the hub %s. It can be run again, and from any folder.", hub)
	publish := "garboard publish --push"
	if len(p.result.Fleet.Stages) > 0 {
		publish += " --cluster " + hub
	}
	p.describe("Run `%s` first: Argo CD will follow the branch %s.", publish, p.result.Fleet.Branch)
	p.describeSettings()
	p.checkPrerequisites(addons)

	p.step("Namespaces")
	p.applyNamespaces(addons)
	p.applyCRDs(addons)
	for _, addon := range addons {
		p.applyAddon(addon)
	}

	p.step("%s: Argo CD takes over from here", root.Folder)
	for _, wave := range sortedGroups(objectsOf(root), argo.WaveOf) {
		p.send("apply", root, wave)
	}
	p.say("%s is bootstrapped.", hub)
	for _, spoke := range p.spokes() {
		p.say("Next, if it is new: garboard bootstrap %s", spoke.Name)
	}
}

func (p *planner) checkPrerequisites(addons []*model.Application) {
	hub := p.cluster.Name
	p.requireAnswer(hub)
	if p.Tree != "" {
		const message = "$tree holds no generated tree. Run garboard compile, or name another in GARBOARD_TREE."
		p.code(`[ -f "$tree/%s" ] || fail "%s"`, tree.Marker, message)
	}
	if !slices.ContainsFunc(addons, definesApplications) {
		message := "no addon installs Argo CD on " + hub + ", and it has none. " +
			"Install it yourself, or see: garboard add argocd"
		p.code(`exists %s '' customresourcedefinitions %s ||`, contextOf(hub), applicationCRD)
		p.code("\tfail %s", shell.Quote(message))
	}
}

func (p *planner) applyCRDs(addons []*model.Application) {
	crds := lists.Filter(objectsOf(addons...), appliedEarly(crdKind))
	if len(crds) == 0 {
		return
	}
	p.step("CRDs")
	for _, addon := range addons {
		p.send("apply", addon, lists.Filter(objectsOf(addon), appliedEarly(crdKind)))
	}
	p.retry("established "+contextOf(p.cluster.Name)+" "+shell.Join(namesOf(crds)...), "")
}

// applyAddon applies all of an addon but its namespaces and CRDs, which are there already.
func (p *planner) applyAddon(addon *model.Application) {
	p.step("%s, in wave %d", addon.Addon, addon.Wave)
	for _, dependency := range addon.After {
		p.comment("It follows %s: %s.", dependency.Addon, dependency.Reason)
	}
	_, objects := split(objectsOf(addon), appliedEarly("namespace", crdKind))
	for _, phase := range []argo.SyncPhase{argo.PreSync, argo.Sync, argo.PostSync} {
		inPhase := func(object *model.Object) bool { return slices.Contains(argo.SyncPhasesOf(object), phase) }
		p.sync(addon, lists.Filter(objects, inPhase), "")
	}
}

func (p *planner) describeSettings() {
	p.describe("")
	p.describe("It needs a kubeconfig. The settings come after the functions, and the")
	p.describe("environment can replace each, as in %s=my-context.", environmentName(contextVariable(p.cluster.Name)))
}

// appliedEarly tests for objects of the given kinds that can be applied ahead of their addon.
func appliedEarly(kinds ...string) func(*model.Object) bool {
	return func(object *model.Object) bool {
		return isKind(kinds...)(object) && object.Name != "" && argo.PhasesOf(object).Sync
	}
}

// bootstrapAddons returns the addons without which Argo CD cannot start to sync, in wave order.
func (p *planner) bootstrapAddons() []*model.Application {
	addons := p.addonsOf(p.cluster.Name)
	needed := map[string]bool{}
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
		installsArgoCD := argo.HoldsController(addon.Resources) || definesApplications(addon)
		if installsArgoCD || slices.ContainsFunc(objectsOf(addon), p.configuresArgoCD) {
			need(addon.Addon)
		}
	}
	return slices.DeleteFunc(addons, func(each *model.Application) bool { return !needed[each.Addon] })
}

func definesApplications(addon *model.Application) bool {
	return slices.Contains(namesOf(lists.Filter(objectsOf(addon), isKind(crdKind))), applicationCRD)
}

// configuresArgoCD reports whether an object is, or makes, Argo CD's settings or its credentials for a repository.
func (p *planner) configuresArgoCD(object *model.Object) bool {
	if object.Namespace != p.cluster.ArgoNamespace {
		return false
	}
	// The label can be at any depth, as in an ExternalSecret's template. Its value is "repository" or "repo-creds".
	const repositoryLabel = `"` + argo.SecretTypeLabel + `":"repo`
	return isArgoSettings(object) || bytes.Contains(object.JSON, []byte(repositoryLabel))
}

func isArgoSettings(object *model.Object) bool {
	return kindOf(object) == "configmap" && object.Name == "argocd-cm"
}

// applyNamespaces applies those that the addons render, and bare ones for the others that they use.
func (p *planner) applyNamespaces(addons []*model.Application) {
	bare := map[string]bool{p.cluster.ArgoNamespace: true}
	for _, object := range objectsOf(addons...) {
		if object.Namespace != "" && !kube.BuiltinNamespace(object.Namespace) {
			bare[object.Namespace] = true
		}
	}
	for _, addon := range addons {
		rendered := lists.Filter(objectsOf(addon), appliedEarly("namespace"))
		p.send("apply", addon, rendered)
		for _, namespace := range rendered {
			delete(bare, namespace.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(bare)) {
		p.call("ensure_namespace", contextOf(p.cluster.Name), name)
	}
}
