package rules

import (
	"cmp"
	"slices"

	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/internal/validate/kinds"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
)

// Input is what the rules look at. A fleet and a hand-written repository both become one.
type Input struct {
	// Fleet is nil for a hand-written repository.
	Fleet    *fleet.Fleet
	Clusters []*Cluster
	Projects []*Project
	Apps     []*App
	// Loose holds hand-written objects that no Application in the input deploys,
	// and LooseOn is what is known of the cluster that they are applied to.
	Loose   []model.Resource
	LooseOn *Cluster
}

// Cluster is what is known of a cluster that Applications deploy to.
type Cluster struct {
	// Name is empty when the cluster is known only by its server.
	Name   string
	Labels map[string]string
	// Address is how its hub knows it. Either of Server and Name may be unknown.
	Address model.Destination
	// Project is the project that its Secret scopes it to, and HasSecret says whether that is known.
	Project   string
	HasSecret bool
	// Namespaces, if any, are the only ones that its Secret lets Argo CD manage.
	Namespaces []string
	Kinds      *kinds.Table
	// Complete is set when Kinds holds all that the cluster has.
	Complete bool
}

// Project is an AppProject.
type Project struct {
	model.Project
	// Policy is nil when the project is too broken to check anything against.
	Policy *argo.Policy
	// Owner is the addon that renders it, if one does.
	Owner *App
	// Builtin marks the project that garboard generates for its own Applications.
	Builtin bool
}

// App is an Application with the evidence about its sources.
type App struct {
	*model.Application
	// On is the cluster that it deploys to, and Home the one that holds its manifest. Neither is nil.
	On, Home *Cluster
	Evidence render.Output
	// Owner is the addon that renders this Application, if one does.
	Owner *App
	// Made marks an Application whose manifest no file and no other Application's
	// source holds: garboard or an ApplicationSet makes it.
	Made bool
	// DirectoryBytes is the size of its largest source that Argo CD reads as a plain directory.
	DirectoryBytes int
}

// generated reports whether garboard wrote the Application.
func (a *App) generated() bool { return a.Folder != "" }

// title names the Application in a message, alike on every cluster.
func (a *App) title() string {
	if a.Addon != "" {
		return a.Addon
	}
	return "Application " + a.Name
}

// Item is an object with the Application that deploys it, or whose manifest it is.
type Item struct {
	model.Resource
	// App is nil for a loose object.
	App *App
	On  *Cluster
}

type projectKey struct{ hub, name string }

type index struct {
	// items holds every object once for each place that it is deployed to.
	items    []Item
	projects map[projectKey]*Project
	// manyClusters is set when it is worth saying which cluster a finding is on.
	manyClusters bool
}

func newIndex(input *Input) *index {
	count := len(input.Loose)
	for _, app := range input.Apps {
		count += len(app.Resources)
	}
	x := &index{items: make([]Item, 0, count), projects: map[projectKey]*Project{}}
	x.manyClusters = slices.ContainsFunc(input.Apps, func(app *App) bool { return app.Cluster != input.Apps[0].Cluster })
	for _, resource := range input.Loose {
		x.items = append(x.items, Item{Resource: resource, On: input.LooseOn})
	}
	for _, app := range input.Apps {
		if app.Made {
			x.items = append(x.items, app.manifest())
		}
		for _, resource := range app.Resources {
			// A generated child is its own item, so that its findings name its addon.
			if !app.generated() || app.Addon != "" || resource.Kind != "Application" {
				x.items = append(x.items, Item{Resource: resource, App: app, On: app.On})
			}
		}
	}
	for _, project := range input.Projects {
		for _, hub := range project.Hubs {
			key := projectKey{hub, project.Name}
			x.projects[key] = cmp.Or(x.projects[key], project)
		}
	}
	return x
}

func (a *App) manifest() Item { return Item{Resource: a.Resource, App: a, On: a.Home} }
