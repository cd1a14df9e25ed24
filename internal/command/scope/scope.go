// Package scope works out the tightest AppProject that admits some Applications.
package scope

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/cuetext"
	"github.com/garboard/garboard/internal/kube"
)

// Spec is the rights of an AppProject. Its lists are sorted.
type Spec struct {
	SourceRepos                []string            `json:"sourceRepos"`
	Destinations               []model.Destination `json:"destinations"`
	ClusterResourceWhitelist   []Kind              `json:"clusterResourceWhitelist"`
	NamespaceResourceWhitelist []Kind              `json:"namespaceResourceWhitelist"`
}

// Kind is an entry of a resource list.
type Kind struct {
	Group string `json:"group"`
	Kind  string `json:"kind"`
}

// Tightest returns the rights that the Applications use, and no others. It
// leaves out the fleet's own repository, which garboard adds.
func Tightest(applications []*model.Application) Spec {
	repos, destinations := map[string]bool{}, map[model.Destination]bool{}
	clusterKinds, namespacedKinds := map[Kind]bool{}, map[Kind]bool{}
	for _, application := range applications {
		for _, source := range application.Sources {
			if source.URL != "" {
				repos[source.URL] = true
			}
		}
		to := application.Destination
		if to.Server != "" {
			to.Name = ""
		}
		destinations[to] = true
		if slices.Contains(argo.SyncOptions(application.Object), "CreateNamespace=true") && !kube.BuiltinNamespace(to.Namespace) {
			clusterKinds[Kind{"", "Namespace"}] = true
		}
		for _, resource := range application.Resources {
			switch kind := (Kind{resource.Group(), resource.Kind}); {
			case !argo.PhasesOf(resource.Object).Applied():
			case resource.Namespace == "":
				clusterKinds[kind] = true
			default:
				to.Namespace = resource.Namespace
				namespacedKinds[kind], destinations[to] = true, true
			}
		}
	}
	byKind := func(a, b Kind) int { return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind)) }
	return Spec{
		SourceRepos: sorted(repos, strings.Compare),
		Destinations: sorted(destinations, func(a, b model.Destination) int {
			return cmp.Or(cmp.Compare(a.Server, b.Server), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace))
		}),
		ClusterResourceWhitelist: sorted(clusterKinds, byKind), NamespaceResourceWhitelist: sorted(namespacedKinds, byKind),
	}
}

func sorted[T comparable](set map[T]bool, compare func(a, b T) int) []T {
	items := make([]T, 0, len(set))
	for item := range set {
		items = append(items, item)
	}
	slices.SortFunc(items, compare)
	return items
}

// CUE returns the spec as a struct, braces included, to follow `projects: <name>: `.
func (s Spec) CUE() string {
	var text strings.Builder
	text.WriteString("{\n")
	writeList(&text, "sourceRepos", s.SourceRepos, func(repo string) string { return cuetext.Value(repo) })
	writeList(&text, "destinations", s.Destinations, func(to model.Destination) string {
		field, cluster := "server", to.Server
		if cluster == "" {
			field, cluster = "name", to.Name
		}
		return fmt.Sprintf("{%s: %s, namespace: %s}", field, cuetext.Value(cluster), cuetext.Value(to.Namespace))
	})
	kind := func(kind Kind) string {
		return fmt.Sprintf("{group: %s, kind: %s}", cuetext.Value(kind.Group), cuetext.Value(kind.Kind))
	}
	writeList(&text, "clusterResourceWhitelist", s.ClusterResourceWhitelist, kind)
	writeList(&text, "namespaceResourceWhitelist", s.NamespaceResourceWhitelist, kind)
	return text.String() + "}"
}

// writeList leaves out a nil list, and writes an empty one.
func writeList[T any](text *strings.Builder, name string, items []T, write func(T) string) {
	if items == nil {
		return
	}
	fmt.Fprintf(text, "\t%s: [", name)
	for _, item := range items {
		fmt.Fprintf(text, "\n\t\t%s,", write(item))
	}
	if len(items) > 0 {
		text.WriteString("\n\t")
	}
	text.WriteString("]\n")
}
