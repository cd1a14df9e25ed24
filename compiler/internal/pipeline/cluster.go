package pipeline

import (
	"context"
	"slices"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/generate"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/internal/rules"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/parallel"
)

// member is a cluster of a hub, with the little that is left of it once it is handed on.
type member struct {
	hub         *hubRun
	spec        *fleet.ClusterSpec
	isSelected  bool
	isEvaluated bool

	// These are what closing the hub needs.
	parent       model.Resource
	usedProjects []string
	summaries    []*deployment.Summary
	visitors     []visitor

	// These are its part of the outcome.
	cluster      model.Cluster
	totals       model.Totals
	hasAddonOn   bool
	applications []*model.Application
	charts       map[addonKey]*helm.Chart
}

func (m *member) useProject(name string) {
	if !slices.Contains(m.usedProjects, name) {
		m.usedProjects = append(m.usedProjects, name)
	}
}

// noteParent records what the hub's folder needs of a cluster's parent Application.
func (m *member) noteParent(parent *model.Application) {
	m.parent = parent.Resource
	m.useProject(parent.Project)
	// The object that registers the cluster comes first.
	if m.spec.Register != nil && len(parent.Resources) > 0 && m.hub.options.KeepFiles {
		m.cluster.Registration = parent.Resources[0].Object
	}
}

// notePlacements records which of the selected addons are on. output may be nil.
func (m *member) notePlacements(output *render.ClusterOutput) {
	m.isEvaluated = true
	if output == nil {
		return
	}
	for _, placement := range output.Placements {
		isSelected := m.hub.Selects(m.spec.Name, placement.Addon)
		m.hasAddonOn = m.hasAddonOn || isSelected && placement.On
		if m.hub.options.KeepFiles && (isSelected || m.hub.options.Selection.WithHubs) {
			m.cluster.Addons = append(m.cluster.Addons, placement)
		}
	}
}

// generated is a cluster's Applications.
type generated struct {
	// parent is nil after a fault, and there are then no addons either.
	parent *deployment.Application
	// addons holds the residents, which deploy to this cluster, and the visitors to others.
	addons    []*deployment.Application
	residents []*deployment.Application
	visitors  []visitor
	// index holds the residents.
	index *deployment.Index
}

// generate writes a rendered cluster's Applications, and presents them for the rules.
func (h *hubRun) generate(open *openHub, output *render.ClusterOutput, generator *generate.Generator) *generated {
	cluster := describedCluster(output)
	hubCluster := cluster
	if !output.IsHub() {
		hubCluster = open.own.index.Cluster
	}
	if h.options.Selection.WithHubs && h.options.KeepFiles {
		h.mixtures.note(open, output)
	}
	g := &generated{}
	if parent := generator.Parent(open.Hub, output.ClusterSpec); parent != nil {
		parent.Parent = open.root
		g.parent = committed(parent, hubCluster, hubCluster)
		for _, application := range generator.Addons(open.Hub, output) {
			application.Parent = parent
			parent.Resources = append(parent.Resources, application.Resource)
			g.add(open, committed(application, cluster, hubCluster), output)
		}
		g.parent.DirectoryBytes = sizeOf(parent.Resources)
	}
	g.index = deployment.NewIndex(deployment.Contents{Hub: open.draft, Cluster: cluster, Applications: g.residents})
	return g
}

func (g *generated) add(open *openHub, application *deployment.Application, output *render.ClusterOutput) {
	i := slices.IndexFunc(output.Rendered, func(addon *render.Addon) bool { return addon.Name == application.Addon })
	addEvidence(application, output.Rendered[i])
	g.addons = append(g.addons, application)
	if host := open.redirect(application); host != nil {
		g.visitors = append(g.visitors, visitor{application, host, output.Rendered[i].APIs})
	} else {
		g.residents = append(g.residents, application)
	}
}

// finish checks a cluster, hands its folders on, and notes what must outlive its objects.
func (h *hubRun) finish(ctx context.Context, m *member, g *generated, checker *rules.Checker) {
	if g.parent == nil {
		return
	}
	all := append([]*deployment.Application{g.parent}, g.addons...)
	m.noteParent(g.parent.Application)
	m.summaries = deployment.Summaries(all)
	for _, application := range g.addons {
		m.useProject(application.Project)
	}
	if !m.isSelected {
		return
	}

	m.visitors = g.visitors
	checker.Cluster(ctx, g.index)
	checker.Cluster(ctx, deployment.NewIndex(deployment.Contents{
		Hub:          h.open.draft,
		Cluster:      g.parent.HubCluster,
		Applications: []*deployment.Application{g.parent},
		Neighbours:   h.open.own.index,
	}))

	selected := slices.DeleteFunc(slices.Clone(all), func(each *deployment.Application) bool {
		return each != g.parent && !h.Selects(m.spec.Name, each.Addon)
	})
	wanted := selected
	if h.options.Selection.WithHubs {
		// The other addons show whether the selection splits a change.
		wanted = all
	}
	parallel.Each(ctx, len(wanted), func(i int) { h.handOnOrKeep(m.spec.Name, wanted[i].Application) })
	m.totals = model.Totals{Clusters: 1, Addons: len(selected) - 1}
	if h.options.KeepApplications {
		m.keep(selected)
	}
}

func (m *member) keep(applications []*deployment.Application) {
	m.charts = map[addonKey]*helm.Chart{}
	for _, application := range applications {
		m.applications = append(m.applications, application.Application)
		// An addon's own chart comes first among its sources, and among the charts that it uses.
		hasChart := len(application.Sources) > 0 && application.Sources[0].Release != ""
		if charts := application.Evidence.Charts; hasChart && len(charts) > 0 {
			m.charts[addonKey{m.spec.Name, application.Addon}] = charts[0].Chart
		}
	}
}
