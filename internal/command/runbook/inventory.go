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
	addons []removedAddon
	kept   []keptObject
	// access is the hub's account on a spoke.
	access []*model.Object
	// onHub holds its Applications and its registration, in the order of their removal.
	onHub []*model.Object
}

type removedAddon struct {
	*model.Application
	objects []*model.Object
}

type keptObject struct {
	*model.Object
	reason string
}

const orphanReason = "its addon has onRemove: orphan"

func (p *planner) inventoryOf(cluster model.Cluster) inventory {
	inv := inventory{cluster: cluster}
	for _, addon := range slices.Backward(p.addonsOf(cluster.Name)) {
		if isOrphaned(addon, cluster) {
			inv.keepAddon(addon)
		} else {
			inv.removeAddon(addon)
		}
		inv.onHub = append(inv.onHub, addon.Object)
	}

	if !isHub(cluster) {
		inv.access = p.access(cluster)
	}
	if cluster.Registration != nil {
		inv.onHub = append(inv.onHub, cluster.Registration)
	}
	if !isHub(cluster) && loginOf(cluster) != identity {
		clusterSecret := p.newObject("v1", "Secret", registrationMetadata(cluster), nil)
		inv.onHub = append(inv.onHub, clusterSecret)
	}
	inv.onHub = append(inv.onHub, p.applicationFor(tree.Apps(cluster.Name)).Object)
	return inv
}

func (i *inventory) keepAddon(addon *model.Application) {
	for _, object := range objectsOf(addon) {
		if argo.PhasesOf(object).Sync {
			i.kept = append(i.kept, keptObject{object, orphanReason})
		}
	}
}

func (i *inventory) removeAddon(addon *model.Application) {
	removed := removedAddon{Application: addon}
	for _, object := range objectsOf(addon) {
		if reason := reasonToKeep(object, argo.SyncOptions(addon.Object)); reason != "" {
			i.kept = append(i.kept, keptObject{object, reason})
		} else {
			removed.objects = append(removed.objects, object)
		}
	}
	i.addons = append(i.addons, removed)
}

// isOrphaned reports whether an addon's objects stay when its Application is deleted.
func isOrphaned(addon *model.Application, cluster model.Cluster) bool {
	for _, placement := range cluster.Addons {
		if placement.Addon == addon.Addon && placement.Orphan {
			return true
		}
	}
	// Argo CD's own Application never has the finalizer, so its absence there says nothing.
	return !cascades(addon) && !argo.HoldsController(addon.Resources)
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
	return keepPolicy(object.Annotations, inherited)
}

func keepPolicy(annotations map[string]string, inherited []string) string {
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

// describeInventories lists what is deleted, then what stays. top is a hub's root Application and its projects.
func (p *planner) describeInventories(inventories []inventory, top []*model.Object) {
	list := func(title string, objects []*model.Object) {
		if len(objects) > 0 {
			p.describe("  %s", title)
		}
		for _, same := range sortedGroups(objects, label) {
			p.describe("    %s", label(same[0]))
		}
	}
	p.describe("")
	p.describe("WILL BE DELETED")
	for _, inv := range inventories {
		name := inv.cluster.Name
		p.describeCloud(inv)
		for _, addon := range inv.addons {
			list("On "+name+", the addon "+addon.Addon+":", addon.objects)
		}
		list("On "+name+", the hub's account:", inv.access)
		list("On "+inv.cluster.Hub+", for "+name+":", inv.onHub)
	}
	list("On "+p.cluster.Hub+", the root and the projects:", top)

	p.describe("")
	p.describe("WILL STAY")
	p.describe("  CRDs, namespaces, and whatever else the fleet does not deploy.")
	p.describe("  Volumes, but for one whose claim is deleted and whose reclaim policy is Delete: its data is lost.")
	for _, inv := range inventories {
		byReason := map[string][]*model.Object{}
		for _, each := range inv.kept {
			byReason[each.reason] = append(byReason[each.reason], each.Object)
		}
		for _, reason := range slices.Sorted(maps.Keys(byReason)) {
			list("On "+inv.cluster.Name+" ("+reason+"):", byReason[reason])
		}
	}
}
