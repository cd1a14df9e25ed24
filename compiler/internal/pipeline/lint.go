package pipeline

import (
	"context"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/handwritten"
	"github.com/garboard/garboard/compiler/internal/reference"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/internal/rules"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/limit"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/parallel"
	"github.com/garboard/garboard/internal/ruleid"
)

// Lint checks hand-written Argo CD files. request needs no renderer or collector.
// isWholeFolder says that the current folder itself is among the paths.
func Lint(ctx context.Context, request handwritten.Request, isWholeFolder bool, options Options) (*Run, error) {
	run := newRun(request.Space, options)
	if err := request.Configure(); err != nil {
		run.Collector.ReportFatal(err, diag.Subject{})
		return run, nil
	}
	run.Collector.SetPolicy(diag.Policy{Levels: request.Config.Rules, Excludes: request.Config.Excludes})
	run.Fleet.Repo = request.Repo
	run.Fleet.AllowDelete = request.Config.Permissions()
	sources, err := options.newResolver(request.Space, nil, request.Repo)
	if err != nil {
		return nil, err
	}
	run.sources = sources
	store := options.openResults("lint", run.Root(), nil)
	defer store.Close()
	if _, err := request.Space.Stat(fleet.FileName); err == nil && isWholeFolder {
		run.Collector.Report(diag.Finding{
			Rule:    ruleid.NotChecked,
			At:      model.Position{File: fleet.FileName, Line: 1},
			Message: "with a path, lint checks hand-written Argo CD files, and not the fleet",
			Hint:    "run `garboard lint` with no path",
		})
	}

	if finding, isUnknown := fleet.UnknownVersion(request.Kubernetes); isUnknown {
		run.Collector.Report(finding)
	}

	limit.KeepEverything()
	ctx, stop := limit.Watch(ctx)
	defer stop()
	options.progress("rendering")
	request.Renderer = render.New(request.Space, sources, store, nil)
	request.Collector = run.Collector
	found := handwritten.Read(ctx, request)

	rendersOnly := options.NoRules || request.Focus != nil && request.Focus.RendersOnly
	if rendersOnly && ctx.Err() == nil {
		run.gatherHandwritten(found)
		return run, nil
	}

	options.progress("checking")
	checker := rules.NewChecker(run.Collector, nil, reference.NewReader(nil), nil)
	parallel.Each(ctx, len(found.Indexes), func(i int) { checker.Cluster(ctx, found.Indexes[i]) })
	for _, hub := range found.Hubs {
		checker.Hub(hub)
	}
	checker.CheckWindows()
	checker.Finish()
	if ctx.Err() != nil {
		return endedEarly(ctx, request.Space, options)
	}
	run.gatherHandwritten(found)
	return run, nil
}

func (r *Run) gatherHandwritten(found handwritten.Result) {
	r.Fleet.HelmVersion = found.HelmVersion
	r.Deployers = found.Deployers
	r.Coverage = &found.Coverage
	r.RootCharts = found.RootCharts
	for _, secret := range found.Clusters {
		cluster := model.Cluster{Name: secret.Name, Server: secret.Server, Labels: secret.Labels, Origin: secret.Origin}
		r.Clusters = append(r.Clusters, cluster)
	}
	for _, project := range found.Projects {
		if project.Policy != nil {
			project.Rights, _ = manifest.Plain(project.Policy) // it was decoded from JSON
		}
		for _, hub := range found.Hubs {
			if hub.Project(project.Name) == project {
				project.UnreadSettings = hub.Unread.GlobalProjects
			}
		}
		r.Projects = append(r.Projects, project.Project)
	}
	for _, application := range found.Applications {
		r.Applications = append(r.Applications, application.Application)
	}
}
