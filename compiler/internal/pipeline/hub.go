package pipeline

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/generate"
	"github.com/garboard/garboard/compiler/internal/handwritten"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
)

// hubRun takes one hub and its spokes through the pipeline. The first of them to
// need the hub opens it, and the last to finish closes it.
type hubRun struct {
	*compilation
	// reporters are the shared ones, except while a hub without spokes is compiled.
	reporters
	// members holds the hub and its spokes, sorted by name.
	members []*member
	// self is nil when the hub has a fault of its own. Its spokes are then only rendered.
	self    *member
	pending atomic.Int64

	opening sync.Once
	// open is nil before the hub is opened, after it is closed, and if it failed.
	open *openHub

	// These are what remains of a closed hub.
	projects         []model.Project
	keptRoot         *model.Application
	deployedAddons   map[string]bool
	renderedProjects []string
}

// openHub is what a hub's clusters need of it. It is read-only.
type openHub struct {
	generate.Hub
	output *render.ClusterOutput
	root   *model.Application
	// own is the hub's cluster with its addons.
	own      *generated
	rendered handwritten.Rendered
	config   *argo.Settings
	// draft is the hub as the rules see it before it closes: with every project taken to be in use.
	draft *deployment.Hub
	// digest covers what the spokes see of it, if they are remembered.
	digest model.Digest
	// byServer and byName find the member that an Application's destination means.
	byServer map[string]*member
	byName   map[string]*member
}

// planHubs groups the clusters by hub, in order of name.
func (c *compilation) planHubs() []*hubRun {
	byName := map[string]*hubRun{}
	for _, spec := range c.spec.Clusters {
		if byName[spec.Hub] == nil {
			byName[spec.Hub] = &hubRun{compilation: c, reporters: c.shared}
		}
		hub := byName[spec.Hub]
		each := &member{hub: hub, spec: spec, cluster: spec.Cluster, isSelected: c.selection.hasCluster(spec.Name)}
		hub.members = append(hub.members, each)
		if spec.IsHub() {
			hub.self = each
		}
	}
	var hubs []*hubRun
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		hubs = append(hubs, byName[name])
	}
	return hubs
}

// work returns the members that are to be compiled, the hub first. A selected spoke needs its hub.
func (h *hubRun) work() []*member {
	var work []*member
	for _, each := range h.members {
		if each.isSelected && each != h.self {
			work = append(work, each)
		}
	}
	if h.self != nil && (h.self.isSelected || len(work) > 0 || h.selection.hubs[h.self.spec.Name]) {
		work = slices.Insert(work, 0, h.self)
	}
	h.pending.Store(int64(len(work)))
	return work
}

// compile takes one member from its CUE to its folders.
func (h *hubRun) compile(ctx context.Context, m *member) {
	if h.isAlone() && h.memory != nil {
		if !h.recallCluster(ctx, m) {
			h.compileAlone(ctx)
		}
		return
	}
	switch {
	case m == h.self:
		if open := h.opened(ctx); open != nil {
			h.finish(ctx, m, open.own, h.checker)
		}
	case !h.recallCluster(ctx, m):
		h.compileSpoke(ctx, m)
	}
	if h.pending.Add(-1) == 0 && h.open != nil {
		h.close(ctx)
	}
}

func (h *hubRun) compileSpoke(ctx context.Context, m *member) {
	// A spoke renders first, so that it does not sit idle while its hub does.
	output := h.render(ctx, m.spec)
	m.notePlacements(output)
	open := h.opened(ctx)
	if open == nil || output == nil {
		return
	}
	with := h.reporters
	if h.memory != nil {
		with = with.recording()
	}
	g := h.generate(open, output, with.generator)
	h.finish(ctx, m, g, with.checker)
	if h.memory != nil && ctx.Err() == nil {
		h.rememberCluster(m, open, output, g, with)
	}
}

// isAlone reports whether the hub has no spokes.
func (h *hubRun) isAlone() bool { return h.self != nil && len(h.members) == 1 }

// compileAlone opens, finishes and closes a hub that has no spokes, and remembers all of that as one.
func (h *hubRun) compileAlone(ctx context.Context) {
	h.reporters = h.shared.recording()
	defer func() { h.reporters = h.shared }()
	open := h.opened(ctx)
	if open == nil {
		return
	}
	h.finish(ctx, h.self, open.own, h.checker)
	h.close(ctx)
	if ctx.Err() == nil {
		h.rememberCluster(h.self, open, open.output, open.own, h.reporters)
	}
}

// opened returns the hub once it is open, or nil if it has failed.
func (h *hubRun) opened(ctx context.Context) *openHub {
	h.opening.Do(func() {
		if h.self != nil {
			output := h.render(ctx, h.self.spec)
			h.self.notePlacements(output)
			h.open = h.openHub(ctx, output)
		}
	})
	return h.open
}

func (h *hubRun) openHub(ctx context.Context, output *render.ClusterOutput) *openHub {
	if output == nil {
		return nil
	}
	open := &openHub{
		Hub:      h.generator.Hub(output),
		output:   output,
		config:   &argo.Settings{},
		draft:    &deployment.Hub{},
		byServer: map[string]*member{},
		byName:   map[string]*member{},
	}
	open.root = h.generator.Root(open.Hub)
	if open.root == nil {
		return nil
	}
	var spokes []*deployment.Cluster
	for _, each := range h.members {
		open.byServer[each.spec.Address().Server] = each
		open.byName[each.spec.Address().Name] = each
		if each != h.self {
			spokes = append(spokes, addressedCluster(each.spec, output.Kinds))
		}
	}
	open.own = h.generate(open, output, h.generator)
	open.rendered = handwritten.ReadRendered(ctx, open.own.index.Cluster, spokes, open.own.residents, h.collector)
	var resources []model.Resource
	for _, addon := range open.own.residents {
		resources = append(resources, addon.Resources...)
	}
	*open.config = *argo.ReadSettings(resources, open.Version)
	// Which projects are in use is known only when the hub closes. Until then assume that all are,
	// which is true of any project that a rule looks up for an Application.
	*open.draft = h.describe(open, h.generator.Projects(open.Hub, func(string) bool { return true }))
	if h.memory != nil && len(spokes) > 0 {
		open.digest = h.digestForSpokes(open)
	}
	return open
}

// describe returns the hub's Argo CD for the rules, with the generated projects and those that addons render.
func (h *hubRun) describe(open *openHub, generated []model.Project) deployment.Hub {
	hub := deployment.Hub{
		Name:         h.self.spec.Name,
		Version:      open.Version,
		Config:       open.config,
		ExpandedSets: open.rendered.ExpandedSets,
	}
	for _, project := range generated {
		policy, _ := argo.ReadPolicy(project.Object)
		isBuiltin := project.Name == h.Fleet.Name
		hub.Projects = append(hub.Projects,
			&deployment.Project{Project: project, Policy: policy, Generated: true, Builtin: isBuiltin})
	}
	for _, project := range h.spec.Projects {
		if project.Broken {
			// It is declared, so naming it is no fault, but nothing can be checked against it.
			declared := model.Project{Resource: model.Resource{Object: &model.Object{Name: project.Name}}}
			hub.Projects = append(hub.Projects, &deployment.Project{Project: declared})
		}
	}
	hub.Projects = append(hub.Projects, open.rendered.Projects...)
	hub.ProjectNames = deployment.ProjectNames(open.rendered.Projects, h.declaredProjects()...)
	return hub
}

// close makes and checks the hub's own folder, and lets go of its objects.
func (h *hubRun) close(ctx context.Context) {
	open := h.open
	h.open = nil
	h.checkVisitors(ctx, open)

	hasFolder := h.selection == nil || h.options.Selection.WithHubs
	if hasFolder {
		h.addUnselected(open)
	}
	isUsed := func(project string) bool { return !hasFolder || h.isUsed(ctx, project) }
	h.projects = h.generator.Projects(open.Hub, isUsed)
	for _, project := range h.projects {
		open.root.Resources = append(open.root.Resources, project.Resource)
	}
	open.root.Resources = append(open.root.Resources, open.root.Resource)
	for _, each := range h.members {
		if each.parent.Object != nil {
			open.root.Resources = append(open.root.Resources, each.parent)
		}
		each.parent = model.Resource{}
	}

	h.checkHub(ctx, open)
	if hasFolder {
		h.handOnOrKeep("", open.root)
	}
	if hasFolder && h.options.KeepApplications {
		h.keptRoot = open.root
	}
}

// checkHub checks the root, what the hub's addons render for Argo CD, and the hub as a whole.
func (h *hubRun) checkHub(ctx context.Context, open *openHub) {
	hub := h.describe(open, h.projects)
	cluster := open.own.index.Cluster
	root := []*deployment.Application{committed(open.root, cluster, cluster)}
	h.checker.Cluster(ctx, deployment.NewIndex(deployment.Contents{
		Hub:          &hub,
		Cluster:      cluster,
		Applications: slices.Concat(root, open.rendered.Applications),
		Neighbours:   open.own.index,
	}))

	h.deployedAddons = map[string]bool{}
	hub.Settings = open.own.index.Settings()
	hub.Applications = deployment.Summaries(root)
	for _, each := range h.members {
		hub.Applications = append(hub.Applications, each.summaries...)
		for _, summary := range each.summaries {
			h.deployedAddons[summary.Addon] = true
		}
		each.summaries = nil
	}
	hub.Applications = append(hub.Applications, deployment.Summaries(open.rendered.Applications)...)
	h.checker.Hub(&hub)
	h.renderedProjects = deployment.ProjectNames(open.rendered.Projects)
}

// addUnselected generates the parent Applications of the spokes outside the selection, which takes no rendering.
func (h *hubRun) addUnselected(open *openHub) {
	for _, each := range h.members {
		if each.isSelected || each == h.self {
			continue
		}
		if parent := h.generator.Parent(open.Hub, each.spec); parent != nil {
			each.noteParent(parent)
		}
	}
}

// isUsed reports whether a generated Application of the hub names a project.
// It evaluates the clusters outside the selection only until one does.
func (h *hubRun) isUsed(ctx context.Context, project string) bool {
	if slices.ContainsFunc(h.members, func(each *member) bool { return slices.Contains(each.usedProjects, project) }) {
		return true
	}
	for _, each := range h.members {
		if each.isEvaluated {
			continue
		}
		each.isEvaluated = true
		evaluation := h.spec.Evaluate(ctx, each.spec)
		if evaluation == nil {
			continue
		}
		for _, addon := range evaluation.Enabled {
			each.useProject(h.generator.ProjectOf(addon))
		}
		if slices.Contains(each.usedProjects, project) {
			return true
		}
	}
	return false
}
