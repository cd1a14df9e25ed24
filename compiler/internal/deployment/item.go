package deployment

import (
	"cmp"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
)

// Item is an object on a cluster.
type Item struct {
	model.Resource
	// Application deploys the object, or has it as its manifest. It is nil for an unmanaged object.
	Application *Application
	Cluster     *Cluster
	// Generated marks the Applications, projects and cluster Secrets that garboard writes.
	Generated bool
	// Handwritten marks the user's own Argo CD objects, and what those deploy.
	Handwritten bool
}

// IsManifest reports whether the object is its Application's own manifest.
func (i Item) IsManifest() bool { return i.Application != nil && i.Object == i.Application.Object }

// IsCommitted reports whether the object goes into git as it was rendered.
func (i Item) IsCommitted() bool { return i.Application != nil && i.Application.Committed }

// Subject is all that it takes to report a finding about an object. It outlives the object.
type Subject struct {
	diag.Subject
	Origin model.Origin
	// Application names the Application that the object is, or that deploys it.
	Application string
	// IsSet marks an ApplicationSet, and IsFromSet an Application that one makes.
	IsSet     bool
	IsFromSet bool
	// IsForStandIn marks an Application that was made for a stand-in cluster, and its objects.
	IsForStandIn bool
}

// Subject returns what a finding about the object is about.
func (i Item) Subject() Subject {
	subject := Subject{
		Subject: diag.Subject{Object: i.String(), Document: i.Origin.Position, Handwritten: i.Handwritten},
		Origin:  i.Origin,
		IsSet:   i.Kind == "ApplicationSet",
	}
	if application := i.Application; application != nil {
		subject.Application = application.Name
		subject.Addon = cmp.Or(application.Owner, application).Addon
		if application.ReportedCluster != "" {
			subject.Clusters = []string{application.ReportedCluster}
		}
		subject.IsFromSet = i.IsManifest() && application.Set != nil
		subject.IsForStandIn = application.HasStandInCluster
		// The name of an addon's Application differs by cluster, and the finding is the addon's.
		subject.OmitsObject = i.IsManifest() && application.Addon != ""
	}
	if i.Kind == "Application" {
		subject.Application = i.Name
	}
	return subject
}
