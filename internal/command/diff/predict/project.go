package predict

import (
	"cmp"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/manifest"
)

// project is what an AppProject permits. A nil project is one that the tree lacks, and is taken to permit everything.
type project struct{ policy *argo.Policy }

func (m *simulation) projectIn(in *hydrated.Tree, s *spec) *project {
	file := in.Project(s.hub, s.project)
	if file == nil {
		return nil
	}
	if _, known := m.projects[file.Document]; !known {
		m.projects[file.Document] = readProject(file)
	}
	return m.projects[file.Document]
}

func readProject(file *hydrated.File) *project {
	object, err := manifest.New(file.Body)
	if err != nil {
		return nil
	}
	policy, err := argo.ReadPolicy(object)
	if err != nil {
		return nil
	}
	return &project{policy}
}

// projectOf returns the project that governs an Application from now on. One that the tip lacks still does,
// since its finalizer holds it for as long as an Application uses it.
func (m *simulation) projectOf(s *spec) *project {
	return cmp.Or(m.projectIn(m.Tip, s), m.projectIn(m.Published, s))
}

func (p *project) admits(object hydrated.Identity, s *spec) bool {
	if p == nil {
		return true
	}
	namespaced := object.Namespace != ""
	kind := argo.GroupKind{Group: object.Group, Kind: object.Kind, Name: object.Name}
	return p.policy.PermitsResource(kind, namespaced) && (!namespaced || p.admitsNamespace(object.Namespace, s))
}

func (p *project) admitsNamespace(namespace string, s *spec) bool {
	to := s.destination
	to.Namespace = namespace
	return p == nil || AdmitsDestination(p.policy, s.hub, s.cluster, to)
}

// AdmitsDestination reports whether a project admits a destination of one of a cluster's Applications.
// It tries each name that the hub may have for the cluster, since the tree need not say which it has.
func AdmitsDestination(policy *argo.Policy, hub, cluster string, to model.Destination) bool {
	names := []string{cmp.Or(to.Name, cluster)}
	if to.Server == argo.InClusterServer {
		names = []string{hub, argo.InClusterName}
	}
	// Only a pattern such as "*" matches this stand-in for a server that is not known.
	server := cmp.Or(to.Server, "https://server.invalid")
	return slices.ContainsFunc(names, func(name string) bool {
		return policy.PermitsDestination(model.Destination{Server: server, Name: name, Namespace: to.Namespace})
	})
}

// stranded reports whether an Application can no longer see an object, and so neither prunes nor deletes it.
func (m *simulation) stranded(object *Object, s *spec) bool {
	live := object.Before
	if m.projectOf(s).admits(live.Identity, s) {
		return false
	}
	// An object that moves is at risk for as long as the published project lets the Application see it.
	if object.After != nil && m.projectIn(m.Published, s).admits(live.Identity, s) {
		return false
	}
	published := m.publishedOwner(live).specs[0]
	return m.projectIn(m.Published, published).admits(live.Identity, published)
}

// leftStranded notes the race: an Application that acts before its project has changed still deletes the object.
func (m *simulation) leftStranded(s *spec) Outcome {
	return Outcome{Effect: Left, Reason: NotAdmitted, Race: m.projectIn(m.Published, s) != m.projectOf(s)}
}

// mayLoseDataFirst reports whether a stranded object holds data that its Application deletes if it acts before the
// project has changed. For such an object that is the worse end of the race. For any other, it is what was asked for.
func (m *simulation) mayLoseDataFirst(object *Object, s *spec) bool {
	published := m.projectIn(m.Published, s)
	return published != nil && published.admits(object.Before.Identity, s) && m.HoldsData(object.Before)
}

// canSync is false if the project forbids the Application's destination or any of its objects: that fails a whole sync.
func (m *simulation) canSync(s *spec) bool {
	if s.file == nil || s.file.Level != hydrated.InApps {
		// The fleet's own project always admits the Applications that it generates.
		return true
	}
	if s.file.Deploys != nil {
		// A global project or a cluster's other name may admit more than shows, and a deletion must not be missed.
		return true
	}
	if verdict, known := m.syncable[s]; known {
		return verdict
	}
	m.syncable[s] = m.admitsSync(m.projectOf(s), s)
	return m.syncable[s]
}

// admitsSync reports whether a project admits an Application's destination and all its objects at the tip.
func (m *simulation) admitsSync(project *project, s *spec) bool {
	forbidden := func(file *hydrated.File) bool {
		return roleOf(file, s) != ignored && !project.admits(file.Identity, s)
	}
	return project.admitsNamespace(s.destination.Namespace, s) && !m.Tip.Any(s.folder, forbidden)
}

// projectGoesFirst reports whether an Application's project is pruned with no finalizer to hold it.
func (m *simulation) projectGoesFirst(s *spec) bool {
	published := m.Published.Project(s.hub, s.project)
	if published == nil || argo.CascadingFinalizer(published.Body) >= 0 {
		return false
	}
	object := m.objects[m.keyOf(published)]
	return object != nil && object.Effect == Deleted
}

// holdProjectsInUse keeps each pruned project that an Application which stays behind still names.
func (m *simulation) holdProjectsInUse() {
	for _, object := range m.levels[hydrated.InApps] {
		if object.Effect != Left || !object.Before.IsApplication() {
			continue
		}
		hub := m.Published.Hub(object.Before.Owner.Cluster)
		file := m.Published.Project(hub, object.Before.Text("spec", "project"))
		if file == nil || argo.CascadingFinalizer(file.Body) < 0 {
			continue
		}
		if project := m.objects[m.keyOf(file)]; project != nil && project.Effect == Deleted {
			project.Outcome = left(ProjectInUse)
		}
	}
}
