package scope

import (
	"fmt"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/cuetext"
	"github.com/garboard/garboard/internal/command/report"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/suggest"
)

// Change is what one project gains and loses.
type Change struct {
	Project string `json:"project"`
	// IsNew is set for a project that the fleet does not declare yet.
	IsNew   bool `json:"new"`
	Added   Spec `json:"added"`
	Removed Spec `json:"removed"`

	kept   Spec
	origin model.Origin
}

// Plan holds the projects that are not as tight as they can be, or too tight.
type Plan struct {
	Changes []Change `json:"changes"`

	published []*model.Application
}

// NewPlan plans for the named projects. It leaves alone one that has no user, since Applications outside the fleet
// may have it, and does not declare one that looks like a misspelling.
func NewPlan(result *compiler.Result, published []*model.Application, names []string) (Plan, error) {
	plan := Plan{Changes: []Change{}, published: published}
	users := Users(result, published)
	for _, name := range names {
		if len(users[name]) == 0 || name == result.Fleet.Name {
			continue
		}
		needed := needsOf(result, users[name])
		i := slices.IndexFunc(result.Projects, func(project model.Project) bool { return project.Name == name })
		if i < 0 {
			isMeant := func(project model.Project) bool { return suggest.IsSlip(name, project.Name) }
			if name != "" && name != "default" && !slices.ContainsFunc(result.Projects, isMeant) {
				change := Change{Project: name, IsNew: true, Added: needed.Spec, Removed: Spec{}.withLists()}
				plan.Changes = append(plan.Changes, change)
			}
			continue
		}
		change, err := changeOf(result.Projects[i], needed)
		if err != nil {
			return plan, err
		}
		if slices.ContainsFunc(listFields, change.touches) {
			plan.Changes = append(plan.Changes, change)
		}
	}
	return plan, nil
}

func changeOf(project model.Project, needed needs) (Change, error) {
	policy, err := argo.ReadPolicy(project.Object)
	if err != nil {
		return Change{}, fmt.Errorf("project %s: %w", project.Name, err)
	}
	granted := Spec{
		SourceRepos:                policy.SourceRepos,
		Destinations:               policy.Destinations,
		ClusterResourceWhitelist:   policy.ClusterResourceWhitelist,
		NamespaceResourceWhitelist: policy.NamespaceResourceWhitelist,
	}
	kept := needed.keep(granted)
	change := Change{Project: project.Name, Added: needed.missing(kept).withLists(), Removed: granted.minus(kept)}
	change.kept = kept.minus(Spec{SourceRepos: []string{needed.repo}})
	change.origin = project.Origin
	// Whoever leaves this list out has chosen to admit every namespaced kind.
	if granted.NamespaceResourceWhitelist == nil {
		change.Added.NamespaceResourceWhitelist = []argo.GroupKind{}
	}
	return change, nil
}

func (c Change) touches(list string) bool {
	return len(c.Added.items(list))+len(c.Removed.items(list)) > 0
}

// Narrows reports whether any project loses an entry.
func (p Plan) Narrows() bool {
	return slices.ContainsFunc(p.Changes, func(change Change) bool { return !change.Removed.isEmpty() })
}

// String lists the entries that each project gains and loses.
func (p Plan) String() string {
	if len(p.Changes) == 0 {
		return "no project needs a change\n"
	}
	var text strings.Builder
	for _, change := range p.Changes {
		fmt.Fprintf(&text, "projects: %s\n", cuetext.Label(change.Project))
		write := func(sign, list string, items []string) {
			for _, item := range items {
				onOneLine := strings.Join(strings.Fields(item), " ")
				fmt.Fprintf(&text, "  %s %s: %s\n", sign, list, report.Printable(onOneLine))
			}
		}
		for _, list := range listFields {
			write("-", list, change.Removed.items(list))
			write("+", list, change.Added.items(list))
		}
	}
	return text.String()
}

func (s Spec) isEmpty() bool {
	return !slices.ContainsFunc(listFields, func(list string) bool { return len(s.items(list)) > 0 })
}

// withLists has an empty list for each that is nil, which JSON would give as null.
func (s Spec) withLists() Spec { return s.minus(Spec{}) }

func (s Spec) minus(other Spec) Spec {
	return Spec{
		SourceRepos:                minus(s.SourceRepos, other.SourceRepos),
		Destinations:               minus(s.Destinations, other.Destinations),
		ClusterResourceWhitelist:   minus(s.ClusterResourceWhitelist, other.ClusterResourceWhitelist),
		NamespaceResourceWhitelist: minus(s.NamespaceResourceWhitelist, other.NamespaceResourceWhitelist),
	}
}

func (s Spec) plus(other Spec) Spec {
	return Spec{
		SourceRepos:                slices.Concat(s.SourceRepos, other.SourceRepos),
		Destinations:               slices.Concat(s.Destinations, other.Destinations),
		ClusterResourceWhitelist:   slices.Concat(s.ClusterResourceWhitelist, other.ClusterResourceWhitelist),
		NamespaceResourceWhitelist: slices.Concat(s.NamespaceResourceWhitelist, other.NamespaceResourceWhitelist),
	}
}

// minus never returns nil.
func minus[T comparable](items, others []T) []T {
	return append([]T{}, lists.Filter(items, func(item T) bool { return !slices.Contains(others, item) })...)
}
