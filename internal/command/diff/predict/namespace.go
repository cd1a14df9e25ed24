package predict

import (
	"slices"

	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/kube"
)

// namespaceExists reports whether a Namespace that git gains is on the cluster already.
func (m *simulation) namespaceExists(namespace *hydrated.File) bool {
	return kube.BuiltinNamespace(namespace.Name) || len(m.publishedIn(m.keyOf(namespace).cluster, namespace.Name)) > 0
}

// needsNextSpec reports whether a new object's namespace comes only from a CreateNamespace=true that its Application
// gains in this step. The Application may see the object first.
func (m *simulation) needsNextSpec(file *hydrated.File) bool {
	const create = "CreateNamespace=true"
	next := m.tipOwner(file)
	if file.Level != hydrated.InAddon || file.Namespace != next.destination.Namespace || !next.hasOption(create) {
		return false
	}
	published := m.publishedApplication(file.Owner)
	if published == nil || published.deleted {
		return false
	}
	present := published.specs[0]
	return present.automated && !present.hasOption(create) && len(m.publishedIn(next.cluster, file.Namespace)) == 0
}

// publishedIn returns the files of all a cluster's addons whose objects are in a namespace.
func (m *simulation) publishedIn(cluster, namespace string) []*hydrated.File {
	var files []*hydrated.File
	for _, addon := range m.Published.Addons(cluster) {
		place := hydrated.Place{Cluster: cluster, Addon: addon}
		for _, file := range m.Published.FilesMentioning(place.Folder(), namespace) {
			if file.Namespace == namespace {
				files = append(files, file)
			}
		}
	}
	return files
}

// deleteWithNamespaces lets each Namespace that is deleted take what is in it, whichever addon that belongs to.
func (m *simulation) deleteWithNamespaces() {
	type key struct{ cluster, namespace string }
	going := map[key]*Object{}
	for _, namespace := range slices.Clone(m.levels[hydrated.InAddon]) {
		if !namespace.File().IsNamespace() || !namespace.Effect.Destroys() {
			continue
		}
		cluster, name := m.keyOf(namespace.File()).cluster, namespace.File().Name
		if namespace.Effect == Deleted && m.createsNamespace(cluster, name) {
			namespace.Effect = Replaced
		}
		if namespace.Effect == Replaced && namespace.Waits == "" {
			namespace.Waits = StuckSync
		}
		going[key{cluster, name}] = namespace
		for _, file := range m.publishedIn(cluster, name) {
			m.addUnchanged(file)
		}
	}

	for _, object := range m.levels[hydrated.InAddon] {
		where := m.keyOf(object.File())
		if namespace := going[key{where.cluster, where.Namespace}]; namespace != nil {
			m.deleteWith(namespace, object)
		}
	}
}

// createsNamespace reports whether an Application of the tip makes a namespace again through CreateNamespace=true.
func (m *simulation) createsNamespace(cluster, namespace string) bool {
	return slices.ContainsFunc(m.Tip.Addons(cluster), func(addon string) bool {
		s := m.tipSpec(hydrated.Place{Cluster: cluster, Addon: addon})
		return s != nil && s.automated && s.destination.Namespace == namespace && s.hasOption("CreateNamespace=true")
	})
}

func (m *simulation) deleteWith(namespace, object *Object) {
	wanted := m.tipRole(object.After).persists()
	namespaceReturns := namespace.Effect == Replaced
	if !m.publishedRole(object.Before).persists() {
		if wanted && !namespaceReturns {
			object.Outcome = Outcome{Effect: Refused, Reason: NoNamespace}
		}
		return
	}

	effect := Deleted
	if wanted && namespaceReturns {
		if next := m.tipOwner(object.After); next.automated && next.selfHeal {
			effect = Replaced
		}
	}
	if object.Effect.Destroys() && object.Reason != HookRuns {
		// It would go anyway.
		if effect == Deleted {
			object.Effect = Deleted
		}
		return
	}
	object.Outcome = Outcome{
		Effect:           effect,
		Reason:           WithNamespace,
		Waits:            namespace.Waits,
		Race:             namespace.Race,
		DeletedNamespace: namespace,
	}
}
