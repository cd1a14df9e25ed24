package runbook

import (
	"cmp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/shell"
	"github.com/garboard/garboard/internal/tree"
)

// onHub goes before a call that is skipped when the hub is gone.
const onHub = "on_hub "

// teardown deletes every object itself. Argo CD's cascade would take namespaces
// with it, and would never end without a controller or on a cluster that is gone.
func (p *planner) teardown() {
	hub := p.cluster.Hub
	root := p.applicationFor(tree.Hub(hub))
	var inventories []inventory
	for _, cluster := range append(p.spokes(), p.cluster) {
		inventories = append(inventories, p.inventoryOf(cluster))
	}

	var top []*model.Object
	if isHub(p.cluster) {
		top = append([]*model.Object{root.Object}, lists.Filter(objectsOf(root), isKind(projectKind))...)
		p.describe("Tears down the hub %s, and before it each of its spokes.", hub)
	} else {
		p.describe("Tears down %s, a spoke of %s.", p.cluster.Name, hub)
	}
	p.describe("It can be run again, and from any folder. A cluster that does not answer, or that")
	p.describe("GARBOARD_GONE names, is left as it is. Such a spoke is still dropped from its hub.")
	p.describeInventories(inventories, top)
	p.describeSettings()

	p.tryClusters(inventories)
	p.code("confirm %s", p.cluster.Name)

	p.stopSelfHealing(root, inventories)
	for _, inv := range inventories {
		p.clearCluster(inv)
	}
	if isHub(p.cluster) {
		p.step("The root Application and the projects")
		p.removeInOrder(onHub, hub, top)
	} else {
		p.explainResuming()
	}
	p.code("say_outcome %s", p.cluster.Name)
}

func (p *planner) stopSelfHealing(root *model.Application, inventories []inventory) {
	p.step("Stop self-healing")
	p.comment("From the top down, since each Application would restore those that it holds.")
	p.pause([]*model.Object{root.Object})
	for _, inv := range inventories {
		parent := p.applicationFor(tree.Apps(inv.cluster.Name))
		p.pause([]*model.Object{parent.Object})
		p.pause(objectsOf(parent))
	}
	p.pause(p.renderedApplications())
}

// explainResuming follows the teardown of a spoke, which leaves its hub's root Application paused.
func (p *planner) explainResuming() {
	hub, spoke := p.cluster.Hub, p.cluster.Name
	p.code("if is_there %s; then", hub)
	p.indented(func() {
		p.say("The root Application on %s is paused, or it would bring %s back. To resume it, remove", hub, spoke)
		p.say("%s from the fleet, publish with --allow-delete '%[1]s/*', and run the script of: garboard bootstrap %s",
			spoke, hub)
	})
	p.code("fi")
}

// tryClusters finds out, before any change, which clusters answer.
func (p *planner) tryClusters(inventories []inventory) {
	p.declare("hub", "hub="+shell.Quote(p.cluster.Hub))
	p.declare("skipped", "skipped=''")
	p.declare("gone", `gone="${GARBOARD_GONE:-} ${GARBOARD_HUB_GONE:+$hub}"`)

	names := []string{p.cluster.Hub}
	for _, inv := range inventories {
		if !isHub(inv.cluster) {
			names = append(names, inv.cluster.Name)
		}
	}
	for _, name := range names {
		p.call("try_cluster", contextOf(name), name, environmentName(contextVariable(name)))
	}
}

// renderedApplications returns those that the hub's addons render, and that deploy to a cluster that goes.
func (p *planner) renderedApplications() []*model.Object {
	return lists.Filter(objectsOf(p.addonsOf(p.cluster.Hub)...), func(object *model.Object) bool {
		return kindOf(object) == applicationKind && (isHub(p.cluster) || deploysTo(object, p.cluster))
	})
}

func deploysTo(application *model.Object, cluster model.Cluster) bool {
	destination := manifest.StringMap(application.Body(), "spec", "destination")
	server := destination["server"]
	sameServer := server != "" && strings.TrimRight(server, "/") == strings.TrimRight(cluster.Server, "/")
	return sameServer || destination["name"] == cluster.Name
}

func (p *planner) pause(objects []*model.Object) {
	namespaceOf := func(object *model.Object) string { return object.Namespace }
	for _, group := range sortedGroups(lists.Filter(objects, isKind(applicationKind)), namespaceOf) {
		p.call(onHub+"pause", contextOf(p.cluster.Hub), append([]string{group[0].Namespace}, namesOf(group)...)...)
	}
}

// clearCluster empties a cluster if it answers, and then drops it from its hub.
func (p *planner) clearCluster(inv inventory) {
	name := inv.cluster.Name
	p.body.WriteString("\n")
	p.code("if is_there %s; then", name)
	p.indented(func() {
		// A hook may need any addon's workloads, claims, load balancers and nodes.
		for _, addon := range inv.addons {
			p.runPreDeleteHooks(addon)
		}
		p.releaseCloud(inv)
		for _, addon := range inv.addons {
			p.removeAddon(addon)
		}
		if len(inv.access) > 0 {
			p.step("%s: the hub's account", name)
			p.remove(name, inv.access)
		}
	})
	p.code("fi")
	p.step("%s: its Applications and its registration on %s", name, inv.cluster.Hub)
	p.removeInOrder(onHub, inv.cluster.Hub, inv.onHub)
}

func (p *planner) removeAddon(addon removedAddon) {
	p.step("%s: the addon %s", addon.Cluster, addon.Addon)
	postDeleteHooks, objects := split(addon.objects, isPostDelete)
	p.remove(addon.Cluster, objects)
	p.runDeleteHooks(addon, isPostDelete, applicationExists(addon), ` || say "warning: the hook did not succeed."`)
	p.remove(addon.Cluster, postDeleteHooks)
}

// remove deletes objects in the reverse of the order in which they are applied.
func (p *planner) remove(cluster string, objects []*model.Object) {
	objects = slices.Clone(objects)
	slices.SortStableFunc(objects, func(a, b *model.Object) int {
		return cmp.Or(
			cmp.Compare(argo.WaveOf(b), argo.WaveOf(a)),
			cmp.Compare(rank(b), rank(a)),
			cmp.Compare(kindOf(a), kindOf(b)),
			cmp.Compare(a.Namespace, b.Namespace),
		)
	})
	p.removeInOrder("", cluster, objects)
}

// removeInOrder deletes each run of objects of one kind and namespace with one call.
func (p *planner) removeInOrder(guard, cluster string, objects []*model.Object) {
	for len(objects) > 0 {
		first := objects[0]
		count := slices.IndexFunc(objects, func(object *model.Object) bool {
			return kindOf(object) != kindOf(first) || object.Namespace != first.Namespace
		})
		if count < 0 {
			count = len(objects)
		}

		function := "remove"
		if isKind(applicationKind, projectKind)(first) {
			function = "release"
		}
		arguments := append([]string{first.Namespace, kindOf(first)}, namesOf(objects[:count])...)
		p.call(guard+function, contextOf(cluster), arguments...)
		objects = objects[count:]
	}
}
