package generate

import (
	"path"
	"strconv"

	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/internal/validate/kinds"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/memo"
	"github.com/garboard/garboard/internal/tree"
)

// The waves of a hub's folder, and the one that a cluster's Secret has before its addons.
const (
	projectWave      = -1
	registrationWave = -1
	applicationWave  = 0
)

// Generator writes a fleet's AppProjects and Applications. It is safe for concurrent use.
type Generator struct {
	Fleet *fleet.Fleet
	// Report takes a finding that rules can ignore, and Fail one that leaves the tree incomplete.
	Report, Fail func(model.Diagnostic)

	webhooks memo.Map[model.Digest, []webhook]
}

// Hub is a cluster that runs Argo CD.
type Hub struct {
	name string
	// retry is what the hub's Argo CD supports.
	retry retry
}

// NewHub describes a hub whose kinds are in table, which may be nil.
func NewHub(name string, table *kinds.Table) Hub {
	hub := Hub{name: name, retry: retry{Limit: -1, Refresh: true, Backoff: backoff{Duration: "10s", Factor: 2, MaxDuration: "3m"}}}
	if table == nil {
		return hub
	}
	// Argo CD before 3.2 has no retry.refresh. The API server refuses the field, and
	// without it an endless retry would never pick up the commit that fixes the sync.
	if custom, _ := table.Lookup(argo.Group, "Application"); custom.CRD != nil {
		fields := manifest.Map(custom.CRD.Object.Body(), "spec", "versions", "0", "schema", "openAPIV3Schema",
			"properties", "spec", "properties", "syncPolicy", "properties", "retry", "properties")
		if fields != nil && fields["refresh"] == nil {
			hub.retry.Limit, hub.retry.Refresh = 5, false
		}
	}
	return hub
}

func (g *Generator) newApplication(hub Hub, name, project, folder string, to destination) object[applicationSpec] {
	settings := g.Fleet.Settings
	application := object[applicationSpec]{
		APIVersion: apiVersion, Kind: "Application",
		Metadata: metadata{Name: name, Namespace: settings.ArgoNamespace, Annotations: map[string]string{
			"argocd.argoproj.io/manifest-generate-paths": ".",
			argo.WaveAnnotation:                          strconv.Itoa(applicationWave),
		}},
		Spec: applicationSpec{Project: project, Destination: to, Source: directory{
			RepoURL: settings.Repo, TargetRevision: settings.Branch, Path: path.Join(settings.Path, folder),
		}},
	}
	application.Spec.Source.Directory.Exclude = tree.Index
	policy := &application.Spec.SyncPolicy
	policy.Automated.Prune, policy.Automated.SelfHeal, policy.Retry = true, true, hub.retry
	return application
}

func (g *Generator) toArgoNamespace() destination {
	return destination{Server: argo.InClusterServer, Namespace: g.Fleet.Settings.ArgoNamespace}
}

// Cluster returns a cluster's own Application, then one for each of its rendered addons.
func (g *Generator) Cluster(hub Hub, cluster *render.Cluster) []*model.Application {
	settings := g.Fleet.Settings
	draft := g.newApplication(hub, settings.Name+"."+cluster.Name, settings.Name, tree.Apps(cluster.Name), g.toArgoNamespace())
	draft.Spec.SyncPolicy.Automated.AllowEmpty = true
	if !cluster.Orphan {
		draft.Metadata.Finalizers = []string{argo.Finalizer}
	}
	layers := []model.Layer{cluster.Application}
	parent := &model.Application{Hub: hub.name, Cluster: hub.name, Folder: tree.Apps(cluster.Name)}
	origin := layeredOrigin(layers, func(model.Path) model.Position { return cluster.Origin.At() })
	body := layered(draft, layers)
	if cluster.Orphan {
		body = withoutCascade(body)
	}
	if !g.finish(parent, body, origin) {
		return nil
	}
	if cluster.Registration = g.registration(cluster.Cluster); cluster.Registration != nil {
		parent.Resources = append(parent.Resources, model.Resource{Object: cluster.Registration, Origin: registrationOrigin(cluster.Cluster)})
	}
	applications := []*model.Application{parent}
	for _, addon := range g.addonApplications(hub, cluster) {
		addon.Parent = parent
		parent.Resources, applications = append(parent.Resources, addon.Resource), append(applications, addon)
	}
	return applications
}

// Root returns a hub's root Application and its projects. children are the
// Applications that Cluster returned for the hub and its spokes.
func (g *Generator) Root(hub Hub, children []*model.Application) (*model.Application, []model.Project) {
	settings := g.Fleet.Settings
	root := &model.Application{Hub: hub.name, Cluster: hub.name, Folder: tree.Hub(hub.name)}
	draft := g.newApplication(hub, settings.Name, settings.Name, root.Folder, g.toArgoNamespace())
	if !g.finish(root, layered(draft, nil), model.Origin{Position: settings.Origin.At()}) {
		return nil, nil
	}
	projects := g.projects(hub, children)
	for _, project := range projects {
		root.Resources = append(root.Resources, project.Resource)
	}
	root.Resources = append(root.Resources, root.Resource)
	for _, child := range children {
		if child.Parent == nil {
			child.Parent, root.Resources = root, append(root.Resources, child.Resource)
		}
	}
	return root, projects
}

// finish makes a body the manifest of an Application.
func (g *Generator) finish(application *model.Application, body map[string]any, origin model.Origin) bool {
	object, ok := g.newObject(body, origin)
	application.Resource = model.Resource{Object: object, Origin: origin}
	application.Project = manifest.String(body, "spec", "project")
	application.Destination = argo.ReadDestination(body)
	return ok
}

func (g *Generator) newObject(body map[string]any, origin model.Origin) (*model.Object, bool) {
	object, err := manifest.New(body)
	if err != nil {
		g.Fail(model.Diagnostic{Rule: "schema", Message: err.Error(), Position: origin.At("metadata")})
	}
	return object, err == nil
}

// Address returns the server and name by which a hub knows a cluster.
func Address(cluster *fleet.Cluster) model.Destination {
	if cluster.Hub == cluster.Name && cluster.Register == nil {
		return model.Destination{Server: cluster.Server, Name: argo.InClusterName}
	}
	return model.Destination{Server: cluster.Server, Name: cluster.Name}
}
