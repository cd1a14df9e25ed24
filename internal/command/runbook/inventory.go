package runbook

import (
	"maps"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/tree"
)

// inventory sorts what the fleet has for one cluster into what goes and what stays.
type inventory struct {
	cluster model.Cluster
	// addons are those that go, in the order of their removal.
	addons []doomedAddon
	kept   []keptObject
	// access is the hub's account on a spoke.
	access []*model.Object
	// onHub holds its Applications and its registration, in the order of their removal.
	onHub []*model.Object
}

type doomedAddon struct {
	*model.Application
	objects []*model.Object
}

type keptObject struct {
	*model.Object
	reason string
}

const orphanReason = "its addon has onRemove: orphan"

func (p *planner) inventoryOf(cluster model.Cluster) inventory {
	stock, parent := inventory{cluster: cluster}, p.syncing(tree.Apps(cluster.Name))
	for _, addon := range slices.Backward(p.addonsOf(cluster.Name)) {
		// Argo CD's own Application never has the finalizer, so there only the fleet can tell.
		orphaned := !cascades(addon) && !argo.HoldsController(addon.Resources) ||
			slices.ContainsFunc(cluster.Addons, func(each model.Placement) bool { return each.Addon == addon.Addon && each.Orphan })
		doomed := doomedAddon{Application: addon}
		for _, object := range objectsOf(addon) {
			switch reason := reasonToKeep(object, argo.SyncOptions(addon.Object)); {
			case !orphaned && reason == "":
				doomed.objects = append(doomed.objects, object)
			case orphaned && argo.PhasesOf(object).Sync:
				stock.kept = append(stock.kept, keptObject{object, orphanReason})
			case !orphaned:
				stock.kept = append(stock.kept, keptObject{object, reason})
			}
		}
		if !orphaned {
			stock.addons = append(stock.addons, doomed)
		}
		stock.onHub = append(stock.onHub, addon.Object)
	}
	if !isHub(cluster) {
		stock.access = p.access(cluster)
	}
	if cluster.Registration != nil {
		stock.onHub = append(stock.onHub, cluster.Registration)
	}
	if !isHub(cluster) && loginOf(cluster) != identity {
		stock.onHub = append(stock.onHub, p.generated("v1", "Secret", registrationMetadata(p.result.Fleet, cluster), nil))
	}
	stock.onHub = append(stock.onHub, parent.Object)
	return stock
}

func cascades(application *model.Application) bool {
	return argo.CascadingFinalizer(application.Body()) >= 0
}

// reasonToKeep says why an object outlives its addon, whose Application has the given sync options, or returns "".
func reasonToKeep(object *model.Object, inherited []string) string {
	switch {
	case kindOf(object) == crdKind:
		return "deleting a CRD deletes every object of its kind"
	case kindOf(object) == "namespace":
		return "deleting a namespace deletes everything in it"
	case kindOf(object) == "persistentvolume":
		return "it holds data"
	case object.Name == "":
		return "its name is not known"
	}
	return markToKeep(object.Annotations, inherited)
}

func markToKeep(annotations map[string]string, inherited []string) string {
	if annotations["helm.sh/resource-policy"] == "keep" {
		return "helm.sh/resource-policy: keep"
	}
	options := slices.Concat(argo.SplitList(annotations[argo.OptionsAnnotation]), inherited)
	for _, option := range []string{"Delete=false", "Delete=confirm", "Prune=confirm"} {
		if slices.Contains(options, option) {
			return option
		}
	}
	return ""
}

// describeInventories lists what goes, then what stays. top is what a hub holds beside them.
func (p *planner) describeInventories(stocks []inventory, top []*model.Object) {
	list := func(title string, objects []*model.Object) {
		if len(objects) > 0 {
			p.describe("  %s", title)
		}
		for _, same := range groupBy(objects, label) {
			p.describe("    %s", label(same[0]))
		}
	}
	p.describe("")
	p.describe("WILL BE DELETED")
	for _, stock := range stocks {
		name := stock.cluster.Name
		p.describeCloud(stock)
		for _, addon := range stock.addons {
			list("On "+name+", the addon "+addon.Addon+":", addon.objects)
		}
		list("On "+name+", the hub's account:", stock.access)
		list("On "+stock.cluster.Hub+", for "+name+":", stock.onHub)
	}
	list("On "+p.cluster.Hub+", the root and the projects:", top)

	p.describe("")
	p.describe("WILL STAY")
	p.describe("  CRDs, namespaces, and whatever else the fleet does not deploy.")
	p.describe("  Volumes, but for one whose claim is deleted and whose reclaim policy is Delete: its data is lost.")
	for _, stock := range stocks {
		byReason := map[string][]*model.Object{}
		for _, each := range stock.kept {
			byReason[each.reason] = append(byReason[each.reason], each.Object)
		}
		for _, reason := range slices.Sorted(maps.Keys(byReason)) {
			list("On "+stock.cluster.Name+" ("+reason+"):", byReason[reason])
		}
	}
}
