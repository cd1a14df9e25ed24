package scope

import (
	"cmp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/lists"
)

// Users returns, by project, the addons' Applications that need its rights. Published ones count, since Argo CD
// deletes an object only while the project admits it. A project that is declared and has no user is there too.
func Users(result *compiler.Result, published []*model.Application) map[string][]*model.Application {
	users := map[string][]*model.Application{}
	for _, project := range result.Projects {
		if project.Name != result.Fleet.Name {
			users[project.Name] = nil
		}
	}
	for _, application := range result.Applications {
		if application.Addon != "" {
			users[application.Project] = append(users[application.Project], application)
		}
	}
	for _, application := range published {
		if others, isKnown := users[application.Project]; isKnown {
			users[application.Project] = append(others, application)
		}
	}
	return users
}

// WithMoved also counts a published Application for the project that its addon now has,
// since that project decides whether Argo CD may delete what the addon has lost.
func WithMoved(result *compiler.Result, published []*model.Application) []*model.Application {
	type place struct{ cluster, addon string }
	projects := map[place]string{}
	for _, application := range result.Applications {
		projects[place{application.Cluster, application.Addon}] = application.Project
	}
	all := slices.Clone(published)
	for _, application := range published {
		project, stays := projects[place{application.Cluster, application.Addon}]
		if stays && project != application.Project {
			moved := *application
			moved.Project = project
			all = append(all, &moved)
		}
	}
	return all
}

// needs is what a project must admit.
type needs struct {
	Spec
	// repo is the fleet's own, which garboard adds to the project.
	repo string
	// addresses has each of Destinations with both the name and the server of its cluster.
	addresses map[model.Destination]model.Destination
}

func needsOf(result *compiler.Result, users []*model.Application) needs {
	n := needs{Spec: Tightest(users), repo: result.Fleet.Repo, addresses: map[model.Destination]model.Destination{}}
	clusters := map[model.Destination]model.Destination{}
	for _, application := range users {
		to := application.Destination
		clusters[model.Destination{Server: to.Server, Name: to.Name}] = result.Address(application)
	}
	for _, each := range n.Destinations {
		address := clusters[model.Destination{Server: each.Server, Name: each.Name}]
		n.addresses[each] = model.Destination{
			// A cluster that the fleet knows only by name still has a server, which "*" matches.
			Server:    cmp.Or(address.Server, each.Server, "unknown"),
			Name:      cmp.Or(address.Name, each.Name),
			Namespace: each.Namespace,
		}
	}
	return n
}

// keep returns those of a project's entries that stay: the ones that deny, and the ones that are in use and
// have no pattern. A pattern for the cluster stays too, since that is how a project grows with its fleet.
func (n needs) keep(granted Spec) Spec {
	return Spec{
		SourceRepos: lists.Filter(granted.SourceRepos, func(entry string) bool {
			admits := func(url string) bool { return admitsSource([]string{entry}, url) }
			isUsed := admits(n.repo) || slices.ContainsFunc(n.SourceRepos, admits)
			return argo.IsDeny(entry) || !isPattern(entry) && isUsed
		}),
		Destinations: lists.Filter(granted.Destinations, func(entry model.Destination) bool {
			admits := func(used model.Destination) bool { return n.admitsDestination([]model.Destination{entry}, used) }
			return denies(entry) || !isPattern(entry.Namespace) && slices.ContainsFunc(n.Destinations, admits)
		}),
		ClusterResourceWhitelist:   among(granted.ClusterResourceWhitelist, n.ClusterResourceWhitelist),
		NamespaceResourceWhitelist: among(granted.NamespaceResourceWhitelist, n.NamespaceResourceWhitelist),
	}
}

// missing returns the entries to add to those that stay.
func (n needs) missing(kept Spec) Spec {
	allowed := lists.Filter(kept.SourceRepos, func(entry string) bool { return !argo.IsDeny(entry) })
	isRefused := func(url string) bool { return !admitsSource(allowed, url) }
	return Spec{
		SourceRepos:                lists.Filter(n.SourceRepos, isRefused),
		Destinations:               n.missingDestinations(kept.Destinations),
		ClusterResourceWhitelist:   without(n.ClusterResourceWhitelist, kept.ClusterResourceWhitelist),
		NamespaceResourceWhitelist: without(n.NamespaceResourceWhitelist, kept.NamespaceResourceWhitelist),
	}
}

// missingDestinations admits a namespace of several clusters on all, if the project does so with others.
func (n needs) missingDestinations(kept []model.Destination) []model.Destination {
	allowed := lists.Filter(kept, func(entry model.Destination) bool { return !denies(entry) })
	missing := lists.Filter(n.Destinations, func(used model.Destination) bool {
		return !n.admitsDestination(allowed, used)
	})
	i := slices.IndexFunc(allowed, func(entry model.Destination) bool { return entry.Server+entry.Name == "*" })
	if i < 0 {
		return missing
	}
	clusters := map[string]int{}
	for _, each := range missing {
		clusters[each.Namespace]++
	}
	var entries []model.Destination
	for _, each := range missing {
		if clusters[each.Namespace] > 1 {
			each = model.Destination{Server: allowed[i].Server, Name: allowed[i].Name, Namespace: each.Namespace}
		}
		if !slices.Contains(entries, each) {
			entries = append(entries, each)
		}
	}
	return entries
}

func (n needs) admitsDestination(entries []model.Destination, used model.Destination) bool {
	return (&argo.Policy{Destinations: entries}).PermitsDestination(n.addresses[used])
}

func admitsSource(entries []string, url string) bool {
	return (&argo.Policy{SourceRepos: entries}).PermitsSource(argo.Spellings(url)...)
}

func denies(entry model.Destination) bool {
	return slices.ContainsFunc([]string{entry.Server, entry.Name, entry.Namespace}, argo.IsDeny)
}

func isPattern(text string) bool { return strings.ContainsAny(text, "*?[{") }

// isAmong disregards names: an entry that names its objects is tighter than any that scope writes.
func isAmong(kinds []argo.GroupKind) func(argo.GroupKind) bool {
	return func(kind argo.GroupKind) bool {
		return slices.ContainsFunc(kinds, func(other argo.GroupKind) bool {
			return other.Group == kind.Group && other.Kind == kind.Kind
		})
	}
}

func among(kinds, others []argo.GroupKind) []argo.GroupKind {
	return lists.Filter(kinds, isAmong(others))
}

func without(kinds, others []argo.GroupKind) []argo.GroupKind {
	return slices.DeleteFunc(slices.Clone(kinds), isAmong(others))
}
