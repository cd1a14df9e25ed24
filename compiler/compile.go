package compiler

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/garboard/garboard/compiler/internal/cache"
	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/generate"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/internal/rules"
	"github.com/garboard/garboard/compiler/internal/source"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/parallel"
	"github.com/garboard/garboard/internal/tree"
)

// Compile evaluates, renders and checks a fleet, in memory. It returns an error
// only when there is no fleet, or when ctx ends.
func Compile(ctx context.Context, options Options) (*Result, error) {
	space, err := openFleet(options.Dir)
	if err != nil {
		return nil, err
	}
	result := newResult(space, options)
	results := options.results("fleet\x00" + result.Root)
	defer results.Close()
	if options.FilesOnly && !options.Update && result.recall(ctx, results) {
		return result.finish(), nil
	}
	result.compile(ctx, results)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	result.finish().keep(results)
	return result, nil
}

func openFleet(dir string) (*workspace.Space, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(dir); err != nil {
		return nil, err
	}
	root, ok := workspace.FindUp(dir, fleet.FileName)
	if !ok {
		return nil, ErrNoFleet
	}
	return workspace.Open(root)
}

func (r *Result) compile(ctx context.Context, results *cache.Store) {
	r.options.progress("evaluating the fleet")
	spec, diagnostics := fleet.Load(ctx, r.space)
	for _, diagnostic := range diagnostics {
		r.collector.Add(diagnostic)
	}
	if spec == nil || ctx.Err() != nil {
		return
	}
	r.Fleet = spec.Settings
	r.collector.UseIgnores(spec)
	if !r.openLock() {
		return
	}
	renderer := render.New(r.space, r.sources, results, nil)
	clusters := r.render(ctx, renderer, spec)
	if ctx.Err() != nil {
		return
	}
	r.rendered = clusters
	complete := !r.collector.Failed()
	r.generate(ctx, spec, clusters)
	r.options.progress("checking")
	rules.Run(ctx, r.ruleInput(ctx, renderer, spec, clusters), r.collector)
	if !r.collector.Failed() {
		r.tree = tree.Build(r.Applications)
	}
	// After a failure, not every remote input has been asked for.
	if complete {
		r.closeLock()
	}
	if !r.collector.Failed() {
		r.Files = r.tree
	}
}

func (r *Result) openLock() bool {
	lock, err := r.space.ReadFile(source.LockName)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		r.lock = lock
		r.sources, err = r.options.resolver(lock, r.Fleet.Repo)
	}
	r.collector.AddFaults(err, model.Diagnostic{Position: model.Position{File: source.LockName}})
	return err == nil
}

func (r *Result) closeLock() {
	had := r.lock
	var changes []string
	r.lock, changes = r.sources.Lock(false)
	r.lockChanged = len(changes) > 0 || (had == nil) != (r.lock == nil) || r.options.Update && string(had) != string(r.lock)
	if !r.lockChanged || !r.options.FrozenLock {
		return
	}
	diagnostic := model.Diagnostic{
		Rule: "lock", Position: model.Position{File: source.LockName}, Message: source.LockName + " is out of date",
		Hint: "run `garboard compile`, and commit the lock",
	}
	if had == nil {
		diagnostic.Position, diagnostic.Message = r.Fleet.Origin.At(), "the fleet has remote inputs, but no "+source.LockName
	}
	for _, change := range changes {
		diagnostic.Notes = append(diagnostic.Notes, model.Note{Message: change})
	}
	r.collector.Add(diagnostic)
}

func (r *Result) render(ctx context.Context, renderer *render.Renderer, spec *fleet.Fleet) []*render.Cluster {
	clusters := make([]*render.Cluster, len(spec.Clusters))
	var done atomic.Int64
	r.options.progress("rendering")
	parallel.Each(ctx, len(clusters), func(i int) {
		cluster := renderer.Cluster(ctx, spec.Clusters[i])
		if cluster == nil {
			return
		}
		clusters[i] = cluster
		r.collector.AddFaults(cluster.Err, model.Diagnostic{Clusters: []string{cluster.Name}})
		for _, addon := range cluster.Rendered {
			r.collector.AddFaults(addon.Err, model.Diagnostic{Clusters: []string{cluster.Name}, Addon: addon.Name})
		}
		r.options.progress(fmt.Sprintf("rendered %d of %d clusters", done.Add(1), len(clusters)))
	})
	return clusters
}

// generate adds the Applications and projects: each hub's root, then its clusters' in order.
func (r *Result) generate(ctx context.Context, spec *fleet.Fleet, clusters []*render.Cluster) {
	generator := &generate.Generator{Fleet: spec, Report: r.collector.Report, Fail: r.collector.Add}
	for _, candidate := range clusters {
		if candidate.Hub != candidate.Name {
			continue
		}
		hub := generate.NewHub(candidate.Name, candidate.Kinds)
		perCluster := make([][]*model.Application, len(clusters))
		parallel.Each(ctx, len(clusters), func(i int) {
			if clusters[i].Hub == candidate.Name {
				perCluster[i] = generator.Cluster(hub, clusters[i])
			}
		})
		var children []*model.Application
		for _, applications := range perCluster {
			children = append(children, applications...)
		}
		if root, projects := generator.Root(hub, children); root != nil {
			r.Applications, r.Projects = append(append(r.Applications, root), children...), append(r.Projects, projects...)
		}
	}
	for _, cluster := range clusters {
		r.Clusters = append(r.Clusters, cluster.Cluster.Cluster)
	}
}
