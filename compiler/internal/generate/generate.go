// Package generate writes the Argo CD objects of a fleet: a root Application and
// the projects for each hub, a parent Application for each cluster, and an
// Application with a sync wave for each of its addons.
package generate

import (
	"path"
	"strconv"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/reference"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/tree"
)

// The waves of a hub's folder, and the one that a cluster's Secret has before its addons.
const (
	projectWave      = -1
	registrationWave = -1
	applicationWave  = 0
)

// Generator is safe for concurrent use.
type Generator struct {
	fleet      *fleet.Fleet
	collector  *diag.Collector
	references *reference.Reader
}

// New returns a generator that reports to collector.
func New(spec *fleet.Fleet, collector *diag.Collector, references *reference.Reader) *Generator {
	return &Generator{fleet: spec, collector: collector, references: references}
}

// ReportingTo returns the same generator with another collector.
func (g *Generator) ReportingTo(collector *diag.Collector) *Generator {
	return New(g.fleet, collector, g.references)
}

// Root returns a hub's root Application, still without the objects that it syncs. It is nil after a fault.
func (g *Generator) Root(hub Hub) *model.Application {
	settings := g.fleet.Settings
	root := &model.Application{Hub: hub.name, Cluster: hub.name, Folder: tree.Hub(hub.name)}
	draft := g.newApplication(hub, settings.Name, settings.Name, root.Folder, inCluster(hub.namespace))
	if !g.setManifest(root, layered(draft, nil), model.Origin{Position: settings.Origin.At()}) {
		return nil
	}
	return root
}

// Parent returns the Application that syncs a cluster's addon Applications, still
// without those. Its one object so far, if any, registers the cluster. It is nil after a fault.
func (g *Generator) Parent(hub Hub, cluster *fleet.ClusterSpec) *model.Application {
	settings := g.fleet.Settings
	parent := &model.Application{Hub: hub.name, Cluster: hub.name, Folder: tree.Apps(cluster.Name)}
	name := settings.Name + "." + cluster.Name
	draft := g.newApplication(hub, name, settings.Name, parent.Folder, inCluster(hub.namespace))
	draft.Spec.SyncPolicy.Automated.AllowEmpty = true
	if !cluster.Orphan {
		draft.Metadata.Finalizers = []string{argo.Finalizer}
	}
	layers := []model.Layer{cluster.Application}
	body := layered(draft, layers)
	if cluster.Orphan {
		body = withoutCascade(body)
	}
	origin := layeredOrigin(body, layers, func(model.Path) model.Position { return cluster.Origin.At() })
	if !g.setManifest(parent, body, origin) {
		return nil
	}
	if registration := g.registration(cluster); registration != nil {
		parent.Resources = []model.Resource{{Object: registration, Origin: registrationOrigin(cluster)}}
	}
	return parent
}

func (g *Generator) newApplication(hub Hub, name, project, folder string, to destination) object[applicationSpec] {
	settings := g.fleet.Settings
	source := directory{
		RepoURL:        settings.Repo,
		TargetRevision: settings.Branch,
		Path:           path.Join(settings.Path, folder),
	}
	source.Directory.Exclude = tree.Index
	policy := syncPolicy{Automated: automated{Prune: true, SelfHeal: true}, Retry: hub.retry}
	annotations := map[string]string{argo.WaveAnnotation: strconv.Itoa(applicationWave)}
	if hub.skipsOtherPaths {
		annotations[argo.GeneratePathsAnnotation] = "."
	}
	return object[applicationSpec]{
		APIVersion: argo.APIVersion,
		Kind:       "Application",
		Metadata:   metadata{Name: name, Namespace: hub.namespace, Annotations: annotations},
		Spec:       applicationSpec{Project: project, Destination: to, Source: source, SyncPolicy: policy},
	}
}

func inCluster(namespace string) destination {
	return destination{Server: argo.InClusterServer, Namespace: namespace}
}

// setManifest makes a body the manifest of an Application, and reports whether it is a valid object.
func (g *Generator) setManifest(application *model.Application, body map[string]any, origin model.Origin) bool {
	application.Resource = model.Resource{Object: g.newObject(body, origin), Origin: origin}
	application.Project = manifest.String(body, "spec", "project")
	application.Destination = argo.ReadDestination(body)
	return application.Object != nil
}

// newObject returns nil after reporting a body that a layer has made invalid.
func (g *Generator) newObject(body map[string]any, origin model.Origin) *model.Object {
	object, err := manifest.New(body)
	if err != nil {
		g.collector.Report(diag.Finding{
			Rule:    ruleid.Schema,
			Message: err.Error(),
			At:      origin.At("metadata"),
			Subject: diag.Subject{Fatal: true},
		})
		return nil
	}
	return object
}
