package deployment

import (
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
)

// Application is an Argo CD Application with what is known of its sources.
type Application struct {
	*model.Application
	// DestinationCluster is where it deploys, and HubCluster holds its manifest. Neither is nil.
	DestinationCluster *Cluster
	HubCluster         *Cluster
	// Owner is the addon that renders this Application, if one does.
	Owner *Application
	// ReportedCluster is the cluster that its findings name. It is empty where that would say nothing.
	ReportedCluster string

	// Committed is set when garboard writes the Application and commits its objects as they
	// are rendered. Otherwise Argo CD renders its sources, anew for every sync.
	Committed bool
	// IsUncertain is set when some of its objects were rendered without a values file or a plugin,
	// so that they only resemble what Argo CD deploys.
	IsUncertain bool
	// HasStandInCluster is set when it was made for a cluster that takes the place of those which the input lacks.
	HasStandInCluster bool
	// Evidence is what rendering its sources found, besides the objects.
	Evidence render.Output
	// Upstreams are the remote sources that its manifest does not name, because they were rendered away.
	Upstreams []model.Source
	// Bases are the remote files, folders and charts that it takes at a ref or version.
	Bases []model.Source
	// ValuesPath leads to the Helm values in its manifest, if they are given there.
	ValuesPath model.Path
	// ReadByParent holds, with dots, the keys of the values that the charts above it name in their templates.
	ReadByParent []string
	// DirectoryBytes is the size of its largest source that Argo CD reads as a plain directory.
	DirectoryBytes int
}

// String names the Application in a message, alike on every cluster.
func (a *Application) String() string {
	if a.Addon != "" {
		return a.Addon
	}
	return "Application " + a.Name
}

// Manifest returns the Application's own manifest, as an object on its hub.
func (a *Application) Manifest() Item {
	return Item{
		Resource:    a.Resource,
		Application: a,
		Cluster:     a.HubCluster,
		Generated:   a.Committed,
		Handwritten: !a.Committed,
	}
}

// Item returns one of the objects that the Application deploys.
func (a *Application) Item(resource model.Resource) Item {
	// Of the Applications that garboard writes, those that are no addon deploy only its own objects.
	generated := a.Committed && a.Addon == ""
	return Item{
		Resource:    resource,
		Application: a,
		Cluster:     a.DestinationCluster,
		Generated:   generated,
		Handwritten: !a.Committed || !generated && argo.IsOwnKind(resource.Object),
	}
}

// IsMade reports whether garboard or an ApplicationSet makes the manifest, so that no source holds it.
func (a *Application) IsMade() bool { return a.Committed || a.Set != nil }
