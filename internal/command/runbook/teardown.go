package runbook

import (
	"cmp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/shell"
	"github.com/garboard/garboard/internal/tree"
)

// onHub goes before a call that is skipped when the hub is gone.
const onHub = "on_hub "

// teardown deletes every object itself. Argo CD's cascade would take namespaces
// with it, and would never end without a controller or on a cluster that is gone.
func (p *planner) teardown() {
	hub, root := p.cluster.Hub, p.syncing(tree.Hub(p.cluster.Hub))
	var stocks []inventory
	for _, cluster := range append(p.spokes(), p.cluster) {
		stocks = append(stocks, p.inventoryOf(cluster))
	}
	var top []*model.Object
	if isHub(p.cluster) {
		top = append([]*model.Object{root.Object}, filter(objectsOf(root), isKind(projectKind))...)
		p.describe("Tears down the hub %s, and before it each of its spokes.", hub)
	} else {
		p.describe("Tears down %s, a spoke of %s.", p.cluster.Name, hub)
	}
	p.describe("It can be run again, and from any folder. A cluster that does not answer, or that")
	p.describe("GARBOARD_GONE names, is left as it is. Such a spoke is still dropped from its hub.")
	p.describeInventories(stocks, top)
	p.describeSettings()

	p.reachAll(stocks)
	p.code("confirm %s", p.cluster.Name)

	p.step("Stop self-healing")
	p.comment("From the top down, since each Application would restore those that it holds.")
	p.pause([]*model.Object{root.Object})
	for _, stock := range stocks {
		parent := p.syncing(tree.Apps(stock.cluster.Name))
		p.pause([]*model.Object{parent.Object})
		p.pause(objectsOf(parent))
	}
	p.pause(p.renderedApplications())

	for _, stock := range stocks {
		p.clear(stock)
	}
	if isHub(p.cluster) {
		p.step("The root Application and the projects")
		p.removeInOrder(onHub, hub, top)
	}
	if !isHub(p.cluster) {
		p.code("if is_there %s; then", hub)
		p.indented(func() {
			p.say("The root Application on %s is paused, or it would bring %s back. To resume it, remove", hub, p.cluster.Name)
			p.say("%s from the fleet, publish with --allow-delete '%[1]s/*', and run the script of: garboard bootstrap %s", p.cluster.Name, hub)
		})
		p.code("fi")
	}
	p.code("say_outcome %s", p.cluster.Name)
}

// reachAll settles, before any change, which clusters are there.
func (p *planner) reachAll(stocks []inventory) {
	p.settings = append(p.settings, definition{"$hub", "hub=" + shell.Quote(p.cluster.Hub)}, definition{"$skipped", "skipped=''"},
		definition{"$gone", `gone="${GARBOARD_GONE:-} ${GARBOARD_HUB_GONE:+$hub}"`})
	names := []string{p.cluster.Hub}
	for _, stock := range stocks {
		if !isHub(stock.cluster) {
			names = append(names, stock.cluster.Name)
		}
	}
	for _, name := range names {
		p.call("try_cluster", contextOf(name), name, environmentName(contextVariable(name)))
	}
}

// renderedApplications returns those that the hub's addons render, and that deploy to a cluster that goes.
func (p *planner) renderedApplications() []*model.Object {
	return filter(objectsOf(p.addonsOf(p.cluster.Hub)...), func(object *model.Object) bool {
		return kindOf(object) == applicationKind && (isHub(p.cluster) || deploysTo(object, p.cluster))
	})
}

func deploysTo(application *model.Object, cluster model.Cluster) bool {
	to := manifest.StringMap(application.Body(), "spec", "destination")
	return to["name"] == cluster.Name || to["server"] != "" && strings.TrimRight(to["server"], "/") == strings.TrimRight(cluster.Server, "/")
}

func (p *planner) pause(objects []*model.Object) {
	for _, group := range groupBy(filter(objects, isKind(applicationKind)), func(object *model.Object) string { return object.Namespace }) {
		p.call(onHub+"pause", contextOf(p.cluster.Hub), append([]string{group[0].Namespace}, namesOf(group)...)...)
	}
}

// clear empties a cluster if it answers, and then drops it from its hub.
func (p *planner) clear(stock inventory) {
	name := stock.cluster.Name
	p.body.WriteString("\n")
	p.code("if is_there %s; then", name)
	p.indented(func() {
		// A hook may need any addon's workloads, claims, load balancers and nodes.
		for _, addon := range stock.addons {
			p.runPreDeleteHooks(addon)
		}
		p.releaseCloud(stock)
		for _, addon := range stock.addons {
			p.removeAddon(addon)
		}
		if len(stock.access) > 0 {
			p.step("%s: the hub's account", name)
			p.remove(name, stock.access)
		}
	})
	p.code("fi")
	p.step("%s: its Applications and its registration on %s", name, stock.cluster.Hub)
	p.removeInOrder(onHub, stock.cluster.Hub, stock.onHub)
}

func (p *planner) removeAddon(addon doomedAddon) {
	p.step("%s: the addon %s", addon.Cluster, addon.Addon)
	last, objects := split(addon.objects, isPostDelete)
	p.remove(addon.Cluster, objects)
	p.runDeleteHooks(addon, isPostDelete, applicationExists(addon), ` || say "warning: the hook did not succeed."`)
	p.remove(addon.Cluster, last)
}

// remove deletes objects in the reverse of the order in which they are applied.
func (p *planner) remove(cluster string, objects []*model.Object) {
	objects = slices.Clone(objects)
	slices.SortStableFunc(objects, func(a, b *model.Object) int {
		return cmp.Or(cmp.Compare(argo.WaveOf(b), argo.WaveOf(a)), cmp.Compare(rank(b), rank(a)),
			cmp.Compare(kindOf(a), kindOf(b)), cmp.Compare(a.Namespace, b.Namespace))
	})
	p.removeInOrder("", cluster, objects)
}

// removeInOrder deletes each run of objects of one kind and namespace with one call.
func (p *planner) removeInOrder(guard, cluster string, objects []*model.Object) {
	for len(objects) > 0 {
		first, count := objects[0], 1
		for count < len(objects) && kindOf(objects[count]) == kindOf(first) && objects[count].Namespace == first.Namespace {
			count++
		}
		function := "remove"
		if isKind(applicationKind, projectKind)(first) {
			function = "release"
		}
		p.call(guard+function, contextOf(cluster), append([]string{first.Namespace, kindOf(first)}, namesOf(objects[:count])...)...)
		objects = objects[count:]
	}
}
