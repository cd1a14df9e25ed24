package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/garboard/garboard/compiler/internal/cache"
	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/generate"
	"github.com/garboard/garboard/compiler/internal/reference"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/internal/rules"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/limit"
	"github.com/garboard/garboard/internal/memo"
	"github.com/garboard/garboard/internal/parallel"
	"github.com/garboard/garboard/internal/tree"
)

// compilation is the state of a run on a fleet, which ends with that run.
type compilation struct {
	*Run
	spec     *fleet.Fleet
	store    *cache.Store
	clock    *memo.Clock
	renderer *render.Renderer
	shared   reporters
	layouts  memo.Map[model.Digest, []model.File]
	stored   *storedFolders

	// isPlain is set for a run that reports everything. Only such a one can stand in for another.
	isPlain           bool
	mayRecallClusters bool
	// memory is nil if clusters are neither recalled nor remembered.
	memory *clusterMemory

	// isPartial is set when something could not be evaluated or rendered.
	isPartial atomic.Bool
	// done counts the clusters so far, and recalled those of them that come from their records.
	done, recalled atomic.Int64
	// held has the Applications whose folders wait for the end of the run.
	held []*model.Application
}

// Compile runs the fleet whose root is that of space. It fails only for a
// selection that cannot be parsed, or when ctx ends. The caller closes the Run.
func Compile(ctx context.Context, space *workspace.Space, options Options) (*Run, error) {
	selection, err := parseSelection(options.Selection)
	if err != nil {
		return nil, err
	}
	clock := &memo.Clock{}
	store := options.openResults("fleet", space.Root(), clock)
	defer store.Close()
	isPlain := selection == nil && len(options.Skip) == 0
	ctx, stop := limit.Watch(ctx)
	defer stop()
	var last lastRun
	if isPlain && options.MayRecall && !options.Update && last.load(store, space) {
		options.signatures = last.takeSignatures(ctx, space.Root(), options.Output)
		if run := last.recall(ctx, space.Root(), options, store, clock); run != nil {
			return run, nil
		}
	}

	start := func(space *workspace.Space) *compilation {
		c := &compilation{Run: newRun(space, options), store: store, clock: clock, isPlain: isPlain}
		c.selection = selection
		c.layouts.Clock = clock
		c.stored = newStoredFolders(store, clock)
		return c
	}
	c := start(space)
	c.mayRecallClusters = options.mayRecallClusters()
	if isSound := c.compile(ctx); !isSound {
		c.Close()
		if space, err = workspace.Open(space.Root()); err != nil {
			return nil, err
		}
		c = start(space)
		c.compile(ctx)
	}
	if ctx.Err() != nil {
		c.Close()
		return endedEarly(ctx, space, options)
	}
	if isPlain && c.Succeeded() && len(c.failedHolds) == 0 {
		c.remember(store)
		c.rememberClusters()
	}
	return c.Run, nil
}

// compile returns false if it has recalled clusters and then found that it should not have.
func (c *compilation) compile(ctx context.Context) (isSound bool) {
	c.options.progress("evaluating the fleet")
	c.spec = fleet.Load(ctx, c.space, c.Collector, c.clock)
	if c.spec == nil {
		return true
	}
	c.Fleet = c.spec.Settings
	c.Collector.AddIgnores("", c.spec.Ignore)
	c.excuseHeld()
	if c.selection != nil {
		c.selection.readBranch(c.options.Published, c.Root(), c.Fleet)
		c.Unmatched = c.selection.resolve(c.spec)
		c.Collector.Limit(c.selection.covers)
	}
	c.isPartial.Store(c.Collector.Failed())
	if !c.openLock() {
		return true
	}
	if c.isPlain && c.store != nil {
		c.memory = c.openMemory(ctx)
	}
	c.renderer = render.New(c.space.Apart(), c.sources, c.store, c.clock)
	references := reference.NewReader(c.clock)
	c.shared = reporters{
		collector: c.Collector,
		generator: generate.New(c.spec, c.Collector, references),
		checker:   rules.NewChecker(c.Collector, policiesOf(c.spec), references, c.clock),
	}
	c.openTarget()
	c.handOn(tree.Top())

	hubs := c.planHubs()
	c.compileClusters(ctx, hubs)
	if ctx.Err() != nil {
		return true
	}
	if !c.settleMemory() {
		return false
	}
	c.finishChecks(hubs)
	c.handOnHeld()
	c.gather(hubs)
	c.hasTree = !c.Collector.Failed()
	// After a failure, not every remote input has been asked for.
	if !c.isPartial.Load() || c.hasTree {
		c.closeLock()
	}
	return true
}

// compileClusters works through the clusters hub by hub, so that few hubs are open at a time.
func (c *compilation) compileClusters(ctx context.Context, hubs []*hubRun) {
	var work []*member
	for _, hub := range hubs {
		work = append(work, hub.work()...)
	}
	// A period must outlast the clusters that are under way at once, or they could share nothing.
	period := int64(max(8, 4*runtime.GOMAXPROCS(0)))
	c.options.progress("rendering")
	parallel.Each(ctx, len(work), func(i int) {
		work[i].hub.compile(ctx, work[i])
		done := c.done.Add(1)
		if done%period == 0 {
			c.clock.Tick()
		}
		status := fmt.Sprintf("rendered %d of %d clusters", done, len(work))
		if recalled := c.recalled.Load(); recalled > 0 {
			status += fmt.Sprintf(", %d unchanged", recalled)
		}
		c.options.progress(status)
	})
}

// render evaluates and renders a cluster, and reports its faults. It returns nil if it could not start.
func (c *compilation) render(ctx context.Context, spec *fleet.ClusterSpec) *render.ClusterOutput {
	var output *render.ClusterOutput
	if evaluation := c.spec.Evaluate(ctx, spec); evaluation != nil {
		output = c.renderer.Cluster(ctx, evaluation)
	}
	if output == nil || !output.Complete() {
		c.isPartial.Store(true)
	}
	if output == nil {
		return nil
	}
	clusters := []string{spec.Name}
	if c.selection.hasCluster(spec.Name) {
		c.Collector.ReportFatal(output.Err, diag.Subject{Clusters: clusters})
	}
	for _, addon := range output.Rendered {
		c.Collector.ReportFatal(addon.Err, diag.Subject{Clusters: clusters, Addon: addon.Name})
		c.Collector.AddIgnores(spec.Name, addon.Ignore)
	}
	c.warnIfInexact(output)
	if c.memory != nil {
		c.memory.noteSources(sourcesOf(output))
	}
	return output
}

// handOnFolder lays out what an Application syncs, unless there will be no tree.
func (c *compilation) handOnFolder(application *model.Application) {
	if c.Collector.Failed() {
		return
	}
	folder := tree.Folder{Path: application.Folder, Digest: tree.DigestOf(application.Resources)}
	folder.Files = c.layouts.Get(folder.Digest, func() []model.File {
		files := tree.FilesOf(application.Resources)
		storeFiles(c.store, folder.Digest, files)
		return files
	})
	c.handOn(folder)
}

// finishChecks reports what is known only when every cluster is done.
func (c *compilation) finishChecks(hubs []*hubRun) {
	// What was left out, or has failed, may be what a patch, an ignore or a window is for.
	hasFailedHold := slices.ContainsFunc(c.Fleet.Holds, func(hold model.Hold) bool { return hold.Failed })
	isWhole := c.selection == nil && !c.isPartial.Load() && !hasFailedHold
	if isWhole {
		c.spec.WarnOfIdlePatches()
	}
	c.spec.Finish()
	c.checkIdleAddons(hubs)
	if isWhole && !c.Collector.Failed() {
		c.shared.checker.CheckWindows()
	}
	c.shared.checker.Finish()
	if isWhole {
		c.Collector.ReportUnusedIgnores(namesOf(c.spec.Clusters))
	}
}

// checkIdleAddons checks the projects of the addons that no hub has an Application for.
func (c *compilation) checkIdleAddons(hubs []*hubRun) {
	if c.selection.narrowsClusters() {
		return
	}
	deployed := map[string]bool{}
	projectNames := c.declaredProjects()
	for _, hub := range hubs {
		maps.Copy(deployed, hub.deployedAddons)
		projectNames = append(projectNames, hub.renderedProjects...)
	}
	nowhere := &deployment.Hub{Config: &argo.Settings{}, ProjectNames: deployment.ProjectNames(nil, projectNames...)}
	for _, addon := range c.spec.Declared {
		if !deployed[addon.Name] && addon.Project != nil {
			idle := deployment.IdleAddon{Name: addon.Name, Project: *addon.Project, Origin: addon.Origin}
			nowhere.IdleAddons = append(nowhere.IdleAddons, idle)
		}
	}
	c.shared.checker.Hub(nowhere)
}

func (c *compilation) declaredProjects() []string {
	var names []string
	for _, project := range c.spec.Projects {
		names = append(names, project.Name)
	}
	return names
}

// gather fills in the outcome: for each hub its root, then its clusters in order of name.
func (c *compilation) gather(hubs []*hubRun) {
	c.charts = map[addonKey]*helm.Chart{}
	c.addresses = map[string]model.Destination{}
	isAnyAddonOn := false
	for _, hub := range hubs {
		c.Projects = append(c.Projects, hub.projects...)
		if hub.keptRoot != nil {
			c.Applications = append(c.Applications, hub.keptRoot)
		}
		for _, each := range hub.members {
			c.Clusters = append(c.Clusters, each.cluster)
			c.Applications = append(c.Applications, each.applications...)
			c.Totals.Clusters += each.totals.Clusters
			c.Totals.Addons += each.totals.Addons
			c.addresses[each.spec.Name] = each.spec.Address()
			maps.Copy(c.charts, each.charts)
			isAnyAddonOn = isAnyAddonOn || each.hasAddonOn
		}
	}
	slices.SortFunc(c.Clusters, func(a, b model.Cluster) int { return cmp.Compare(a.Name, b.Name) })
	if c.Unmatched == nil && !isAnyAddonOn && !c.Collector.Failed() {
		c.Unmatched = c.selection.whyNoAddon()
	}
}
