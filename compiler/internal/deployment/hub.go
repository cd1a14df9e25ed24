package deployment

import (
	"cmp"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
)

// Hub is one Argo CD.
type Hub struct {
	Name string
	// Version is that of its Argo CD, and may be unknown.
	Version argo.Version
	// Config is how its Argo CD is set up, as far as the input says. It is never nil.
	Config   *argo.Settings
	Projects []*Project
	// ProjectNames lists, sorted, the projects that a user may mean, whether or not this hub has them.
	ProjectNames []string
	// ExpandedSets holds the names of the ApplicationSets that gave an Application.
	ExpandedSets map[string]bool
	Unread       Unread

	// The remaining fields are filled in only for the rules of hub scope.

	// Applications sums up every Application that the hub reads.
	Applications []*Summary
	// Settings holds its copies of argocd-cm.
	Settings []Item
	// IdleAddons are those that have no Application, as when they are on for no cluster.
	IdleAddons []IdleAddon
}

// Unread says what hand-written inputs that could not be read may add to a hub's projects.
type Unread struct {
	// GlobalProjects points to an input that may give projects more rights, and Projects to one that may declare some.
	GlobalProjects, Projects *model.Note
	// TemplateProjects names the projects that another tool declares, in its templates or its own files.
	TemplateProjects []string
}

// Project returns the project of a name, or nil. Of two with one name, the first counts.
func (h *Hub) Project(name string) *Project {
	i := slices.IndexFunc(h.Projects, func(project *Project) bool { return project.Name == name })
	if i < 0 {
		return nil
	}
	return h.Projects[i]
}

// Project is an AppProject.
type Project struct {
	model.Project
	// Policy is nil when the project is too broken to check anything against.
	Policy *argo.Policy
	// Owner is the addon that renders it, if one does.
	Owner *Application
	// Generated marks a project that garboard writes, and Builtin the one for its own Applications.
	Generated bool
	Builtin   bool
}

// Manifest returns the project as an object to report on.
func (p *Project) Manifest() Item {
	return Item{Resource: p.Resource, Application: p.Owner, Generated: p.Generated, Handwritten: !p.Generated}
}

// ProjectNames returns what Hub.ProjectNames lists for some projects, and for further names.
func ProjectNames(projects []*Project, more ...string) []string {
	names := slices.Clone(more)
	for _, project := range projects {
		if !project.Builtin {
			names = append(names, project.Name)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == "default" })
	slices.Sort(names)
	return slices.Compact(names)
}

// IdleAddon is an addon that is known to name a project, although nothing deploys it.
type IdleAddon struct {
	Name    string
	Project string
	Origin  model.Origin
}

// Summary is what a hub remembers of an Application once its objects are released.
type Summary struct {
	Subject   Subject
	Name      string
	Namespace string
	Project   string
	// Destination is as the manifest gives it. Address is all that is known of that cluster.
	Destination model.Destination
	Address     model.Destination
	// Addon and Cluster are set for the Application of an addon.
	Addon   string
	Cluster string
	// Parent names the Application that syncs this one, in the wave Wave. It is
	// empty when a person applies it, or an ApplicationSet makes it.
	Parent string
	Wave   string
}

// Summaries sums Applications up.
func Summaries(applications []*Application) []*Summary {
	summaries := make([]*Summary, len(applications))
	for i, application := range applications {
		summaries[i] = &Summary{
			Subject:     application.Manifest().Subject(),
			Name:        application.Name,
			Namespace:   application.Namespace,
			Project:     application.Project,
			Destination: application.Destination,
			Address:     application.DestinationCluster.Address,
			Addon:       application.Addon,
			Cluster:     application.Cluster,
			Wave:        cmp.Or(application.Annotations[argo.WaveAnnotation], "0"),
		}
		// That of a hand-written Application has been resolved.
		if !application.Committed {
			summaries[i].Destination = argo.ReadDestination(application.Body())
		}
		if application.Parent != nil && application.Set == nil {
			summaries[i].Parent = application.Parent.Name
		}
	}
	return summaries
}
