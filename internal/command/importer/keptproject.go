package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/scope"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/manifest"
)

// keeper carries one of the original's projects over to one hub.
type keeper struct {
	*drafter
	project model.Project
	spec    map[string]any
	// policy is what the project permitted.
	policy *argo.Policy
}

// keptSpec returns a project with the rights that it had. Where a fleet
// checks more strictly than lint could, it also says what was left to be guessed.
func (d *drafter) keptSpec(project model.Project, hub *cluster) map[string]any {
	k := &keeper{drafter: d, project: project, spec: manifest.WithoutNulls(manifest.Map(project.Body(), "spec"))}
	k.inherit()
	k.inheritUnrendered(hub)
	used := scope.Tightest(d.members(project.Name, hub))
	k.admitBases(used)
	if object, err := manifest.New(manifest.With(project.Body(), k.spec, "spec")); err == nil {
		k.policy, _ = argo.ReadPolicy(object) // a compile reports a field of the wrong type
		k.admitUnknownKinds(used)
		for _, p := range d.active() {
			if p.Project == project.Name && p.cluster.home() == hub {
				k.admitAddress(p)
			}
		}
	}

	for key, value := range project.Labels {
		k.spec = manifest.With(k.spec, value, "metadata", "labels", key)
	}
	for key, value := range ownAnnotations(project.Object) {
		k.spec = manifest.With(k.spec, value, "metadata", "annotations", key)
	}
	return k.spec
}

// add puts an entry on one of the project's lists, and reports whether it is new.
func (k *keeper) add(list string, entry any) bool {
	entries := manifest.List(k.spec, list)
	if slices.ContainsFunc(entries, func(each any) bool { return style.Value(each) == style.Value(entry) }) {
		return false
	}
	k.spec[list] = append(slices.Clip(entries), entry)
	return true
}

func (k *keeper) note(format string, args ...any) {
	k.drafter.note("%s: %s %s", projectsFile, k.project.Name, fmt.Sprintf(format, args...))
}

// inherit writes out the rights that come from global projects and scoped Secrets, which a fleet does not look for.
func (k *keeper) inherit() {
	for list := range k.project.Rights {
		entries := manifest.List(k.project.Rights, list)
		for _, entry := range entries[min(len(manifest.List(k.spec, list)), len(entries)):] {
			if k.add(list, entry) {
				k.note("states the %s that it had from a global project or a Secret", list)
			}
		}
	}
}

// admitBases adds the bases and subcharts that the addons fetch. Argo CD does not check those, and a fleet does.
func (k *keeper) admitBases(used scope.Spec) {
	if slices.Contains(manifest.Strings(k.spec, "sourceRepos"), "*") {
		return
	}
	for _, repo := range used.SourceRepos {
		isRepo := func(source model.Source) bool { return source.URL == repo || "oci://"+source.URL == repo }
		isDirect := slices.ContainsFunc(k.original.Applications, func(each *model.Application) bool {
			return each.Project == k.project.Name && slices.ContainsFunc(each.Sources, isRepo)
		})
		if !isDirect {
			k.add("sourceRepos", repo)
		}
	}
}

// admitUnknownKinds lists as cluster-scoped the namespaced kinds that a fleet takes to be so,
// since no CRD describes them and their objects name no namespace.
func (k *keeper) admitUnknownKinds(used scope.Spec) {
	for _, kind := range used.ClusterResourceWhitelist {
		isNamespaced := k.isUnknown(kind) && !strings.HasPrefix(kind.Kind, "Cluster")
		if isNamespaced && k.policy.PermitsResource(kind, true) && !k.policy.PermitsResource(kind, false) {
			k.add("clusterResourceWhitelist", map[string]any{"group": kind.Group, "kind": kind.Kind})
			k.note("gains kinds without a CRD in clusterResourceWhitelist; add their crds, and remove them")
		}
	}
}

// admitAddress adds a cluster as a placement addresses it, if the project knows it by the other of name and server.
func (k *keeper) admitAddress(p *placement) {
	for _, namespace := range p.namespaces() {
		field, inFleet := "server", model.Destination{Server: p.Destination.Server, Namespace: namespace}
		if p.cluster.hub != nil {
			inFleet.Name = p.cluster.name
		} else {
			inFleet.Name = argo.InClusterName
		}
		if inFleet.Server == "" {
			field, inFleet = "name", model.Destination{Server: "\x00", Name: p.Destination.Name, Namespace: namespace}
		}
		if k.policy.PermitsDestination(inFleet) || !mayHavePermitted(k.policy, p.Destination, namespace) {
			continue
		}
		address := cmp.Or(p.Destination.Server, p.Destination.Name)
		k.add("destinations", map[string]any{field: address, "namespace": namespace})
		k.note("gains the %s %s, which is taken to be one of the clusters that it lists", field, address)
	}
}

// namespaces returns those that a placement deploys to, sorted.
func (p *placement) namespaces() []string {
	namespaces := []string{cmp.Or(p.Destination.Namespace, "default")}
	for _, resource := range p.Resources {
		namespaces = append(namespaces, cmp.Or(resource.Namespace, namespaces[0]))
	}
	return lists.SortedSet(namespaces)
}

// mayHavePermitted guesses, as lint does, that the unknown half of an address is one that the project lists.
func mayHavePermitted(policy *argo.Policy, address model.Destination, namespace string) bool {
	return slices.ContainsFunc(policy.Destinations, func(entry model.Destination) bool {
		guess := model.Destination{
			Server:    cmp.Or(address.Server, entry.Server),
			Name:      cmp.Or(address.Name, entry.Name),
			Namespace: namespace,
		}
		isOtherCluster := address.Server == "" && entry.Server == argo.InClusterServer ||
			address.Name == "" && entry.Name == argo.InClusterName
		isDenied := argo.IsDeny(guess.Server) || argo.IsDeny(guess.Name)
		return !isOtherCluster && !isDenied && policy.PermitsDestination(guess)
	})
}
