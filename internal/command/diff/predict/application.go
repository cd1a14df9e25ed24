package predict

import (
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/tree"
)

// spec is one version of an Application.
type spec struct {
	name         hydrated.Identity
	hub, cluster string
	project      string
	destination  model.Destination

	// folder is empty if the Application is pointed away from the tree.
	folder           string
	include, exclude string

	automated, prune, selfHeal, allowEmpty bool
	options                                []string
	// managesNamespace is set by managedNamespaceMetadata.
	managesNamespace bool
	// cascades is set by the finalizer that deletes the objects with the Application.
	cascades bool
	// neverUpdates marks an ApplicationSet that leaves its Applications as it first made them.
	neverUpdates bool

	// isByHand marks what stands for a person, or another tool.
	isByHand bool
	// file is nil for a root.
	file *hydrated.File
}

func readSpec(file *hydrated.File, hub, cluster string) *spec {
	policy := manifest.Map(file.Body, "spec", "syncPolicy")
	automated := manifest.Map(policy, "automated")
	s := &spec{
		name:             file.Identity,
		hub:              hub,
		cluster:          cluster,
		project:          file.Text("spec", "project"),
		destination:      argo.ReadDestination(file.Body),
		include:          file.Text("spec", "source", "directory", "include"),
		exclude:          file.Text("spec", "source", "directory", "exclude"),
		automated:        argo.Automated(file.Body),
		prune:            automated["prune"] == true,
		selfHeal:         automated["selfHeal"] == true,
		allowEmpty:       automated["allowEmpty"] == true,
		options:          manifest.Strings(policy, "syncOptions"),
		managesNamespace: policy["managedNamespaceMetadata"] != nil,
		cascades:         argo.CascadingFinalizer(file.Body) >= 0,
		file:             file,
	}
	if file.Deploys != nil {
		return s.handWritten()
	}
	// As in Argo CD, sources displaces source.
	if len(manifest.List(file.Body, "spec", "sources")) == 0 {
		s.folder = file.SourceFolder()
	}
	return s
}

// rootSpec is that of a hub's root Application, which a fleet cannot change.
func rootSpec(hub string) *spec {
	return &spec{hub: hub, cluster: hub, folder: tree.Hub(hub), automated: true, prune: true, selfHeal: true}
}

// rootOf returns the root that syncs a file, or nil if an Application of the tree does.
func (m *simulation) rootOf(file *hydrated.File) *spec {
	switch {
	case file.Level == hydrated.InHub:
		return rootSpec(file.Owner.Cluster)
	case m.Tip.IsHandWritten() && file.Owner.Addon == "":
		return m.byHand(file)
	}
	return nil
}

func (s *spec) hasOption(option string) bool { return slices.Contains(s.options, option) }

// sameApplication reports whether two specs are versions of one Application.
func (s *spec) sameApplication(other *spec) bool { return s.hub == other.hub && s.name == other.name }

// sameTarget reports whether one Application goes on syncing the same files to the same place.
func (s *spec) sameTarget(next *spec) bool {
	sameFiles := s.folder == next.folder && s.include == next.include && s.exclude == next.exclude
	return s.sameApplication(next) && sameFiles && !s.redirectedBy(next)
}

// redirectedBy reports whether the next spec deploys to another cluster.
// A cluster that trades its name for a URL, or that another hub reaches by another address, is the same one.
func (s *spec) redirectedBy(next *spec) bool {
	differ := func(a, b string) bool { return a != b && a != "" && b != "" }
	from, to := s.destination, next.destination
	return s.hub == next.hub && (differ(from.Server, to.Server) || differ(from.Name, to.Name))
}

// selects reports whether the directory settings let Argo CD read a file of the folder.
func (s *spec) selects(file *hydrated.File) bool {
	name := strings.TrimPrefix(file.Path, file.Folder()+"/")
	matches := func(pattern string) bool {
		if pattern == tree.Index {
			// Every generated Application excludes it, so this spares compiling a glob for each file.
			return name == pattern
		}
		compiled, err := glob.Compile(pattern)
		return err == nil && argo.MatchGlob(compiled, name)
	}
	included := s.include == "" || matches(s.include)
	excluded := s.exclude != "" && matches(s.exclude)
	return included && !excluded
}

// application is a published Application on its way to the tip.
type application struct {
	// specs are those under which it may read the tip: the published one and, once its parent has synced, the next.
	// Parent and child see a commit independently, so either may come first.
	specs []*spec
	// deleted is set if its parent deletes it, even if one of the same name is then created.
	deleted bool
}

func (a *application) mayCascade() bool {
	return slices.ContainsFunc(a.specs, func(s *spec) bool { return s.cascades })
}

// publishedOwner returns the Application that has a published file's object, or nil if that cannot be read.
func (m *simulation) publishedOwner(file *hydrated.File) *application {
	if root := m.rootOf(file); root != nil {
		return &application{specs: []*spec{root}}
	}
	return m.publishedApplication(file.Owner)
}

// publishedApplication must not be asked before the level that holds the Application has its outcomes.
func (m *simulation) publishedApplication(place hydrated.Place) *application {
	if known, ok := m.applications[place]; ok {
		return known
	}
	var found *application
	if file := m.Published.Application(place); file != nil {
		found = m.follow(file)
	}
	m.applications[place] = found
	return found
}

func (m *simulation) follow(file *hydrated.File) *application {
	cluster := file.Place.Cluster
	hub := m.Published.Hub(cluster)
	found := &application{specs: []*spec{readSpec(file, hub, cluster)}}

	object := m.objects[m.keyOf(file)]
	parent := m.publishedOwner(file)
	if object == nil || parent == nil {
		return found
	}
	found.deleted = object.Effect.Destroys()

	parentAppliesNext := object.After != nil && slices.ContainsFunc(parent.specs, func(s *spec) bool {
		return s.automated && !s.neverUpdates && s.folder == object.After.Folder()
	})
	if parentAppliesNext && !object.Unchanged {
		found.specs = append(found.specs, readSpec(object.After, hub, cluster))
	}
	return found
}

// tipOwner returns the Application that wants a file of the tip, or nil if none does.
func (m *simulation) tipOwner(file *hydrated.File) *spec {
	if root := m.rootOf(file); root != nil {
		return root
	}
	return m.tipSpec(file.Owner)
}

func (m *simulation) tipSpec(place hydrated.Place) *spec {
	if known, ok := m.tipSpecs[place]; ok {
		return known
	}
	var found *spec
	// An Application that its parent excludes is as good as gone.
	if file := m.Tip.Application(place); m.tipRole(file) != ignored {
		found = readSpec(file, m.Tip.Hub(place.Cluster), place.Cluster)
	}
	m.tipSpecs[place] = found
	return found
}

// renamedClusters matches the clusters that appear with those that disappear, by their server.
func (m *simulation) renamedClusters() map[string]string {
	gone := map[string]string{}
	for _, cluster := range m.Published.Clusters() {
		if !m.Tip.Has(tree.Apps(cluster)) {
			gone[spokeServer(m.Published, cluster)] = cluster
		}
	}
	delete(gone, "")

	formerNames := map[string]string{}
	for _, cluster := range m.Tip.Clusters() {
		if len(gone) == 0 || m.Published.Has(tree.Apps(cluster)) {
			continue
		}
		if former, found := gone[spokeServer(m.Tip, cluster)]; found {
			formerNames[cluster] = former
		}
	}
	return formerNames
}

// spokeServer returns the URL to which a cluster's addons deploy. It is empty for a hub, since all have the same.
func spokeServer(in *hydrated.Tree, cluster string) string {
	for _, addon := range in.Addons(cluster) {
		application := in.Application(hydrated.Place{Cluster: cluster, Addon: addon})
		if application == nil {
			continue
		}
		if server := argo.ReadDestination(application.Body).Server; server != argo.InClusterServer {
			return server
		}
	}
	return ""
}
