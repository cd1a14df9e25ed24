package compiler

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/generate"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
)

// Clusters evaluates a fleet without rendering it, which is quick and contacts
// nothing. It leaves out the clusters that have a fault.
func Clusters(ctx context.Context, dir string) ([]model.Cluster, error) {
	space, err := openFleet(dir)
	if err != nil {
		return nil, err
	}
	var clusters []model.Cluster
	if spec, _ := fleet.Load(ctx, space); spec != nil {
		for _, cluster := range spec.Clusters {
			clusters = append(clusters, cluster.Cluster)
		}
	}
	return clusters, ctx.Err()
}

// Addons returns where each of a fleet's addons is defined, as far as that can
// be told of one that has errors. It renders nothing.
func Addons(dir string) (map[string]model.Position, error) {
	space, err := openFleet(dir)
	if err != nil {
		return nil, err
	}
	return fleet.Definitions(space), nil
}

// ChartDefaults returns the default values of an addon's chart, or nil.
func (r *Result) ChartDefaults(cluster, addon string) map[string]any {
	for _, each := range r.rendered {
		for _, rendered := range each.Rendered {
			if each.Name != cluster || rendered.Name != addon || rendered.Helm == nil || rendered.Err != nil {
				continue
			}
			if outline, err := rendered.Output.Charts[0].Chart.Outline(); err == nil {
				return outline.Defaults
			}
		}
	}
	return nil
}

// UnusedRights returns the entries of a project that admit nothing of what its Applications deploy.
func (r *Result) UnusedRights(name string) []model.Note {
	i := slices.IndexFunc(r.Projects, func(project model.Project) bool { return project.Name == name })
	if i < 0 {
		return nil
	}
	project, use := r.Projects[i], r.useOf(name)
	policy, err := argo.ReadPolicy(project.Object)
	if err != nil {
		return nil
	}
	var notes []model.Note
	note := func(list string, i int, entry string) {
		notes = append(notes, model.Note{Message: list + ": " + entry, Position: project.Origin.At("spec", list, strconv.Itoa(i))})
	}
	for i, entry := range policy.SourceRepos {
		if !argo.IsDeny(entry) && !anyKey(use.sources, func(url string) bool { return policy.SourceHits(entry, argo.Spellings(url)...) }) {
			note("sourceRepos", i, strconv.Quote(entry))
		}
	}
	for i, entry := range policy.Destinations {
		if alone := (&argo.Policy{Destinations: []model.Destination{entry}}); !anyKey(use.destinations, alone.PermitsDestination) {
			note("destinations", i, fmt.Sprintf("namespace %q on %q", entry.Namespace, entry.Server+entry.Name))
		}
	}
	checkKinds := func(list string, entries []argo.GroupKind, used map[argo.GroupKind]bool) {
		for i, entry := range entries {
			if !anyKey(used, func(kind argo.GroupKind) bool { return argo.Listed(entries[i:i+1], kind, true) == 0 }) {
				note(list, i, fmt.Sprintf("{group: %q, kind: %q}", entry.Group, entry.Kind))
			}
		}
	}
	checkKinds("clusterResourceWhitelist", policy.ClusterResourceWhitelist, use.clusterKinds)
	checkKinds("namespaceResourceWhitelist", policy.NamespaceResourceWhitelist, use.namespacedKinds)
	return notes
}

// projectUse is all that Argo CD would ask a project about.
type projectUse struct {
	sources                       map[string]bool
	destinations                  map[model.Destination]bool
	clusterKinds, namespacedKinds map[argo.GroupKind]bool
}

func (r *Result) useOf(project string) projectUse {
	use := projectUse{map[string]bool{r.Fleet.Repo: true}, map[model.Destination]bool{}, map[argo.GroupKind]bool{}, map[argo.GroupKind]bool{}}
	addresses := map[string]model.Destination{}
	for _, cluster := range r.rendered {
		addresses[cluster.Name] = generate.Address(cluster.Cluster)
	}
	for _, application := range r.Applications {
		if application.Project != project {
			continue
		}
		for _, source := range application.Sources {
			use.sources[source.URL] = true
		}
		to := addresses[application.Cluster]
		if to.Server == "" {
			to.Server = "unknown"
		}
		to.Namespace = application.Destination.Namespace
		use.destinations[to] = true
		if slices.Contains(argo.SyncOptions(application.Object), "CreateNamespace=true") {
			use.clusterKinds[argo.GroupKind{Kind: "Namespace", Name: to.Namespace}] = true
		}
		for _, resource := range application.Resources {
			kind := argo.GroupKind{Group: resource.Group(), Kind: resource.Kind, Name: resource.Name}
			if to.Namespace = resource.Namespace; to.Namespace == "" {
				use.clusterKinds[kind] = true
			} else {
				use.namespacedKinds[kind], use.destinations[to] = true, true
			}
		}
	}
	delete(use.sources, "")
	return use
}

func anyKey[K comparable](set map[K]bool, test func(K) bool) bool {
	for key := range set {
		if test(key) {
			return true
		}
	}
	return false
}
