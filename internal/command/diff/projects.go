package diff

import (
	"path"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/command/diff/predict"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/tree"
)

// keepNeededRights gives the next tree's projects the rights that they had, and that an addon which stays as it is
// published still needs. Each publish works them out again, so a right goes with the last addon that needs it.
func (c *composition) keepNeededRights(next *hydrated.Tree) (*hydrated.Tree, error) {
	widened := newPatch(c.draft, next)
	for _, hub := range c.published.Hubs() {
		for _, published := range c.published.Files(tree.Hub(hub)) {
			if !published.IsProject() {
				continue
			}
			desired := next.Project(hub, published.Name)
			if desired != nil && desired.Blob == published.Blob {
				continue
			}

			project := newNarrowedProject(published, desired)
			for _, application := range c.stayingUsers(next, hub, published.Name) {
				project.admit(application, next.Files(application.Place.Folder()))
			}
			switch {
			case !project.isWidened:
			case desired != nil:
				widened.write(desired.Path, manifest.Encode(project.body))
			default:
				widened.write(published.Path, manifest.Encode(project.body))
				widened.reindex(tree.Hub(hub), []string{path.Base(published.Path)}, nil)
			}
		}
	}
	return widened.apply()
}

// stayingUsers returns the Applications of a hub's addons that name a project and do not move.
func (c *composition) stayingUsers(next *hydrated.Tree, hub, project string) []*hydrated.File {
	var users []*hydrated.File
	for _, cluster := range next.Clusters() {
		if next.Hub(cluster) != hub {
			continue
		}
		for _, file := range next.Files(tree.Apps(cluster)) {
			if file.Generated && file.Text("spec", "project") == project && !c.moves(file.Place) {
				users = append(users, file)
			}
		}
	}
	return users
}

// narrowedProject is the next version of a project, to which single rights of the published one can be added.
type narrowedProject struct {
	hub             string
	published, next *argo.Policy
	body            map[string]any
	isWidened       bool
}

// newNarrowedProject takes a nil desired for a project that is removed. Only what is needed remains of that.
func newNarrowedProject(published, desired *hydrated.File) *narrowedProject {
	p := &narrowedProject{hub: published.Owner.Cluster, published: policyOf(published.Body)}
	if desired != nil {
		p.body = desired.Body
	} else {
		spec := manifest.Merge(manifest.Map(published.Body, "spec"))
		for _, grant := range []string{"roles", "sourceRepos", "destinations", "clusterResourceWhitelist"} {
			delete(spec, grant)
		}
		p.body = manifest.With(published.Body, spec, "spec")
	}
	p.next = policyOf(p.body)
	return p
}

// policyOf returns a policy that grants no destination if the project cannot be read.
func policyOf(project map[string]any) *argo.Policy {
	object, err := manifest.New(project)
	if err != nil {
		return &argo.Policy{}
	}
	policy, err := argo.ReadPolicy(object)
	if err != nil {
		return &argo.Policy{}
	}
	return policy
}

// admit keeps what the published project grants to an Application and its objects.
func (p *narrowedProject) admit(application *hydrated.File, files []*hydrated.File) {
	repo := application.Text("spec", "source", "repoURL")
	if p.published.PermitsSource(repo) && !p.next.PermitsSource(repo) {
		p.add("sourceRepos", repo)
	}

	to := argo.ReadDestination(application.Body)
	p.admitDestination(application.Place.Cluster, to)
	for _, file := range files {
		if !file.Readable() {
			continue
		}
		p.admitKind(argo.GroupKind{Group: file.Group, Kind: file.Kind, Name: file.Name}, file.Namespace != "")
		if file.Namespace != "" {
			to.Namespace = file.Namespace
			p.admitDestination(application.Place.Cluster, to)
		}
	}
}

func (p *narrowedProject) admitDestination(cluster string, to model.Destination) {
	admits := func(policy *argo.Policy) bool { return predict.AdmitsDestination(policy, p.hub, cluster, to) }
	if !admits(p.published) || admits(p.next) {
		return
	}
	entry := map[string]any{"namespace": to.Namespace, "server": to.Server}
	if to.Server == "" {
		entry = map[string]any{"namespace": to.Namespace, "name": to.Name}
	}
	p.add("destinations", entry)

	// A deny entry outweighs the others.
	p.drop("destinations", func(index int) bool {
		denial := p.next.Destinations[index]
		isDenial := slices.ContainsFunc([]string{denial.Server, denial.Name, denial.Namespace}, argo.IsDeny)
		return isDenial && !admits(&argo.Policy{Destinations: []model.Destination{to, denial}})
	})
}

func (p *narrowedProject) admitKind(kind argo.GroupKind, namespaced bool) {
	if !p.published.PermitsResource(kind, namespaced) || p.next.PermitsResource(kind, namespaced) {
		return
	}
	scope, denied := "cluster", p.next.ClusterResourceBlacklist
	if namespaced {
		scope, denied = "namespace", p.next.NamespaceResourceBlacklist
	}
	p.drop(scope+"ResourceBlacklist", func(index int) bool {
		return argo.Listed(denied[index:index+1], kind, !namespaced) >= 0
	})
	if !p.next.PermitsResource(kind, namespaced) {
		p.add(scope+"ResourceWhitelist", map[string]any{"group": kind.Group, "kind": kind.Kind})
	}
}

func (p *narrowedProject) add(list string, entry any) {
	p.set(list, append(slices.Clone(manifest.List(p.body, "spec", list)), entry))
}

func (p *narrowedProject) drop(list string, isInTheWay func(index int) bool) {
	entries := manifest.List(p.body, "spec", list)
	kept := []any{}
	for index, entry := range entries {
		if !isInTheWay(index) {
			kept = append(kept, entry)
		}
	}
	if len(kept) < len(entries) {
		p.set(list, kept)
	}
}

func (p *narrowedProject) set(list string, entries []any) {
	p.body = manifest.With(p.body, entries, "spec", list)
	p.next = policyOf(p.body)
	p.isWidened = true
}
