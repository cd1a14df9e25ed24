package walk

import (
	"cmp"
	"fmt"
	"slices"
)

// move changes the walker's fleet and says how. It returns "" and changes nothing if it does not apply.
type move func(*walker) string

var (
	precautions = []move{
		(*walker).orphanAddon, (*walker).orphanAddon, (*walker).orphanCluster,
		(*walker).setObjectOptions, (*walker).setObjectOptions, (*walker).setAddonOption, (*walker).togglePrune,
	}
	removals = []move{
		(*walker).removeObject, (*walker).removeObject, (*walker).renameObject,
		(*walker).moveObject, (*walker).moveObject, (*walker).emptyAddon,
		(*walker).removeAddon, (*walker).removeAddon, (*walker).renameAddon, (*walker).toggleAddonOnCluster,
		(*walker).changeNamespace, (*walker).changeNamespace,
		(*walker).releaseNamespace, (*walker).releaseNamespace,
		(*walker).changeHub, (*walker).changeHub, (*walker).toggleCluster, (*walker).toggleCluster,
	}
	additions = []move{
		(*walker).addObject, (*walker).editObject, (*walker).editObject,
		(*walker).addAddon, (*walker).addAddon, (*walker).addAddon, (*walker).renderNamespace,
		(*walker).changeProject, (*walker).changeProject, (*walker).changeProject, (*walker).changeProject,
	}
	everyMove = slices.Concat(precautions, removals, additions)
)

// Limits that keep a step to a few seconds.
const (
	fewestAddons = 2
	mostAddons   = 5
	mostObjects  = 5
)

func (o object) String() string { return o.kind + "/" + o.name }

func (w *walker) newObject() object {
	kind := pick(w, "ConfigMap", "ConfigMap", "PersistentVolumeClaim", "PersistentVolumeClaim", "PersistentVolumeClaim",
		"Deployment", "Service", "StatefulSet", "RoleBinding", "PriorityClass")
	return object{kind: kind, name: w.newName("object")}
}

func (a *addon) drop(name string) {
	a.objects = slices.DeleteFunc(a.objects, func(o object) bool { return o.name == name })
}

func (w *walker) addObject() string {
	a := w.pickAddon()
	if len(a.objects) >= mostObjects {
		return ""
	}
	added := []object{w.newObject(), w.newObject()}
	a.objects = append(a.objects, added...)
	return fmt.Sprintf("add %s and %s to %s", added[0], added[1], a.name)
}

func (w *walker) editObject() string {
	a, o := w.pickObject()
	if o == nil {
		return ""
	}
	o.revision++
	return fmt.Sprintf("edit %s of %s", o, a.name)
}

func (o object) hasImmutableField() bool { return o.kind != "Namespace" && o.kind != "Service" }

func (w *walker) hasImmutableField() bool {
	return slices.ContainsFunc(w.addons, func(a addon) bool {
		return slices.ContainsFunc(a.objects, object.hasImmutableField)
	})
}

func (w *walker) editImmutableField() string {
	for {
		w.focus = ""
		a, o := w.pickObject()
		if o != nil && o.hasImmutableField() {
			o.generation++
			return fmt.Sprintf("edit an immutable field of %s of %s", o, a.name)
		}
	}
}

func (w *walker) removeObject() string {
	a, o := w.pickObject()
	if len(a.objects) < 2 {
		return ""
	}
	description := fmt.Sprintf("remove %s from %s", o, a.name)
	a.drop(o.name)
	return description
}

func (w *walker) renameObject() string {
	a, o := w.pickObject()
	if o == nil || o.kind == "Namespace" {
		return ""
	}
	description := fmt.Sprintf("rename %s of %s", o, a.name)
	o.name = w.newName("object")
	return description
}

// moveObject keeps the object's namespace if that is sure to exist wherever the other addon is.
func (w *walker) moveObject() string {
	from, o := w.pickObject()
	to := w.anyAddon()
	if len(from.objects) < 2 || to == from {
		return ""
	}
	moved := *o
	if slices.Contains(SharedNamespaces, from.namespaceOf(moved)) {
		moved.namespace = from.namespaceOf(moved)
	}
	from.drop(moved.name)
	to.objects = append(to.objects, moved)
	return fmt.Sprintf("move %s from %s to %s", moved, from.name, to.name)
}

func (w *walker) setObjectOptions() string {
	a, o := w.pickObject()
	if o == nil {
		return ""
	}
	choices := []string{"", "Prune=false", "Delete=false", "Prune=false,Delete=false"}
	if o.kind != "Namespace" {
		choices = append(choices, "Replace=true", "Force=true,Replace=true")
	}
	o.syncOptions = pickOther(w, o.syncOptions, choices...)
	return fmt.Sprintf("give %s of %s %s", o, a.name, cmp.Or(o.syncOptions, "no sync option"))
}

func (w *walker) addAddon() string {
	if len(w.addons) >= mostAddons {
		return ""
	}
	name := w.newName("addon")
	a := addon{name: name, application: name, namespace: w.pickNamespace(""), project: w.pickProject("")}
	for _, cluster := range Spokes {
		if w.hubOf(cluster) != "" && w.chance(70) {
			a.clusters = append(a.clusters, cluster)
		}
	}
	if a.clusters == nil {
		a.clusters = []string{"mgmt"}
	}
	if w.chance(40) {
		a.namespace = w.newName("space")
		a.objects = append(a.objects, object{kind: "Namespace", name: a.namespace})
	}
	for range 2 + w.random.IntN(2) {
		a.objects = append(a.objects, w.newObject())
	}
	w.addons = append(w.addons, a)
	return "add " + name
}

func (w *walker) removeAddon() string {
	if len(w.addons) <= fewestAddons {
		return ""
	}
	name := w.pickAddon().name
	w.addons = slices.DeleteFunc(w.addons, func(a addon) bool { return a.name == name })
	return "remove " + name
}

func (w *walker) emptyAddon() string {
	a := w.pickAddon()
	if len(a.objects) == 0 {
		return ""
	}
	a.objects = nil
	return "empty " + a.name
}

func (w *walker) renameAddon() string {
	a := w.pickAddon()
	old := a.name
	name := w.newName("addon")
	switch w.random.IntN(3) {
	case 0:
		a.application = name
		return fmt.Sprintf("rename the Application of %s", old)
	case 1:
		a.name = name
		return fmt.Sprintf("rename %s to %s but not its Application", old, name)
	}
	a.name, a.application = name, name
	return fmt.Sprintf("rename %s to %s", old, name)
}

func (w *walker) toggleAddonOnCluster() string {
	a := w.pickAddon()
	cluster := pick(w, Spokes...)
	i := slices.Index(a.clusters, cluster)
	switch {
	case w.hubOf(cluster) == "":
		return ""
	case i < 0:
		a.clusters = append(a.clusters, cluster)
		return fmt.Sprintf("turn %s on for %s", a.name, cluster)
	case len(a.clusters) == 1:
		return ""
	}
	a.clusters = slices.Delete(a.clusters, i, i+1)
	return fmt.Sprintf("turn %s off for %s", a.name, cluster)
}

func (w *walker) orphanAddon() string {
	a := w.pickAddon()
	a.orphan = !a.orphan
	return fmt.Sprintf("give %s onRemove %s", a.name, onRemove(a.orphan))
}

func onRemove(orphan bool) string {
	if orphan {
		return "orphan"
	}
	return "delete"
}

func (w *walker) setAddonOption() string {
	a := w.pickAddon()
	a.syncOption = pickOther(w, a.syncOption, "", "Prune=false", "Delete=false", "ServerSideApply=true",
		"Replace=true", "PruneLast=true", "ApplyOutOfSyncOnly=true")
	return fmt.Sprintf("give %s %s", a.name, cmp.Or(a.syncOption, "no sync option"))
}

func (w *walker) togglePrune() string {
	a := w.pickAddon()
	// Most addons should prune, or few removals would delete anything.
	if !a.noPrune && w.chance(50) {
		return ""
	}
	a.noPrune = !a.noPrune
	return fmt.Sprintf("set automated.prune of %s to %t", a.name, !a.noPrune)
}

// pickNamespace returns a shared namespace, or one that an addon renders.
func (w *walker) pickNamespace(current string) string {
	choices := slices.Clone(SharedNamespaces)
	for _, a := range w.addons {
		for _, o := range a.objects {
			if o.kind == "Namespace" {
				choices = append(choices, o.name, o.name)
			}
		}
	}
	return pickOther(w, current, choices...)
}

func (w *walker) changeNamespace() string {
	a := w.pickAddon()
	a.namespace = w.pickNamespace(a.namespace)
	return fmt.Sprintf("put %s in namespace %s", a.name, a.namespace)
}

// renderNamespace gives an addon a Namespace of its own, and puts it and another addon in there.
func (w *walker) renderNamespace() string {
	a := w.pickAddon()
	other := w.anyAddon()
	a.namespace = w.newName("space")
	other.namespace = a.namespace
	a.objects = append(a.objects, object{kind: "Namespace", name: a.namespace})
	return fmt.Sprintf("add Namespace/%s to %s, and put it and %s there", a.namespace, a.name, other.name)
}

// releaseNamespace removes a Namespace from its addon, and may give it to another.
func (w *walker) releaseNamespace() string {
	from := w.pickAddon()
	to := w.anyAddon()
	i := slices.IndexFunc(from.objects, func(o object) bool { return o.kind == "Namespace" })
	if i < 0 {
		return ""
	}
	namespace := from.objects[i]
	from.drop(namespace.name)
	if to == from || w.chance(30) {
		return fmt.Sprintf("remove %s from %s", namespace, from.name)
	}
	to.objects = append(to.objects, namespace)
	return fmt.Sprintf("move %s from %s to %s", namespace, from.name, to.name)
}

func (w *walker) pickProject(current string) string {
	return pickOther(w, current, wideProject, wideProject, tightProject, tightProject, w.newName("project"))
}

func (w *walker) changeProject() string {
	a := w.pickAddon()
	a.project = w.pickProject(a.project)
	return fmt.Sprintf("put %s in project %s", a.name, a.project)
}

// changeHub leaves out a spoke that is orphaned, for which two hubs would go on deploying.
func (w *walker) changeHub() string {
	name := pick(w, Spokes...)
	cluster, exists := w.spokes[name]
	if !exists || w.synced.spokes[name].orphan {
		return ""
	}
	cluster.hub = pickOther(w, cluster.hub, Hubs...)
	w.spokes[name] = cluster
	return fmt.Sprintf("move %s to hub %s", name, cluster.hub)
}

func (w *walker) orphanCluster() string {
	name := pick(w, Spokes...)
	cluster, exists := w.spokes[name]
	// Most clusters should not be orphaned, or few removals would delete anything.
	if !exists || !cluster.orphan && w.chance(70) {
		return ""
	}
	cluster.orphan = !cluster.orphan
	w.spokes[name] = cluster
	return fmt.Sprintf("give %s onRemove %s", name, onRemove(cluster.orphan))
}

// toggleCluster removes prd, or brings it back with the addons of dev.
func (w *walker) toggleCluster() string {
	if w.hubOf("prd") == "" {
		w.spokes["prd"] = spoke{hub: cmp.Or(w.synced.hubOf("prd"), pick(w, Hubs...))}
		for i, a := range w.addons {
			if slices.Contains(a.clusters, "dev") {
				w.addons[i].clusters = append(w.addons[i].clusters, "prd")
			}
		}
		return "add the cluster prd"
	}

	if w.chance(50) {
		return ""
	}
	delete(w.spokes, "prd")
	for i := range w.addons {
		a := &w.addons[i]
		a.clusters = slices.DeleteFunc(a.clusters, func(cluster string) bool { return cluster == "prd" })
		if len(a.clusters) == 0 {
			a.clusters = []string{"dev"}
		}
	}
	return "remove the cluster prd"
}
