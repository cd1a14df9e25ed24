package compiler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/handwritten"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/internal/rules"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/suggest"
)

// LintOptions are the settings of Lint. Paths in them are relative to Dir.
type LintOptions struct {
	Options
	// Paths are hand-written files and folders. With none, the fleet is checked.
	Paths []string
	// Repos are URLs that mean the linted repository, besides its git remotes.
	Repos []string
	// Clusters is a file of cluster Secrets that the input lacks.
	Clusters string
	// Kubernetes is the clusters' version; empty if it is not known.
	Kubernetes string
	// Ignore holds rules that are not reported.
	Ignore []string
}

// Lint checks hand-written Argo CD files, following each Application into its
// sources. Positions are relative to Dir, and the Result has no Files. It
// returns an error only for options that are wrong, or when ctx ends.
func Lint(ctx context.Context, options LintOptions) (*Result, error) {
	if err := checkRuleNames(options.Ignore); err != nil {
		return nil, err
	}
	lint := lintPaths
	if len(options.Paths) == 0 {
		lint = lintFleet
	}
	result, err := lint(ctx, options)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	return result, nil
}

func checkRuleNames(names []string) error {
	var known []string
	for _, rule := range Rules() {
		known = append(known, rule.ID)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("there is no rule named %q; %s", name, cmp.Or(suggest.Hint(name, known), "`garboard rules` lists them"))
		}
	}
	return nil
}

func lintFleet(ctx context.Context, options LintOptions) (*Result, error) {
	if len(options.Repos) > 0 || options.Clusters != "" || options.Kubernetes != "" {
		return nil, errors.New("--repo, --clusters and --kubernetes describe hand-written files; give their path, as in `garboard lint .`")
	}
	if len(options.Ignore) == 0 {
		return Compile(ctx, options.Options)
	}
	space, err := openFleet(options.Dir)
	if err != nil {
		return nil, err
	}
	result := newResult(space, options.Options)
	result.collector.Skip(options.Ignore)
	// The result is not kept, as a run without these ignores must not recall it.
	results := options.results("fleet\x00" + result.Root)
	defer results.Close()
	result.compile(ctx, results)
	return result.finish(), nil
}

func lintPaths(ctx context.Context, options LintOptions) (*Result, error) {
	request, err := options.request()
	if err != nil {
		return nil, err
	}
	result := newResult(request.Space, options.Options)
	result.collector.Skip(options.Ignore)
	if result.sources, err = options.resolver(nil, request.Repo); err != nil {
		return nil, err
	}
	results := options.results("lint\x00" + result.Root)
	defer results.Close()
	request.Renderer, request.Collector = render.New(request.Space, result.sources, results, nil), result.collector
	options.progress("rendering")
	input, clusters := handwritten.Read(ctx, request)
	if _, err := request.Space.Stat(fleet.FileName); err == nil && slices.ContainsFunc(options.Paths, func(name string) bool { return filepath.Clean(name) == "." }) {
		result.collector.Report(model.Diagnostic{
			Rule: "not-checked", Position: model.Position{File: fleet.FileName, Line: 1},
			Message: "with a path, lint checks hand-written Argo CD files, and not the fleet", Hint: "run `garboard lint` with no path",
		})
	}
	options.progress("checking")
	rules.Run(ctx, input, result.collector)

	result.Fleet.Repo = request.Repo
	for _, cluster := range clusters {
		result.Clusters = append(result.Clusters, model.Cluster{Name: cluster.Name, Server: cluster.Server, Labels: cluster.Labels, Origin: cluster.Origin})
	}
	for _, project := range input.Projects {
		result.Projects = append(result.Projects, model.Project{Resource: project.Resource})
	}
	for _, app := range input.Apps {
		result.Applications = append(result.Applications, app.Application)
	}
	return result.finish(), nil
}

func (o LintOptions) request() (request handwritten.Request, err error) {
	if o.Kubernetes != "" {
		if request.Kubernetes, err = kube.ParseVersion(o.Kubernetes); err != nil {
			return request, fmt.Errorf("%q is not a Kubernetes version; write it as in 1.32", o.Kubernetes)
		}
	}
	if name := o.Clusters; name != "" {
		if !filepath.IsAbs(name) {
			name = filepath.Join(o.Dir, name)
		}
		data, err := os.ReadFile(name)
		if failure, ok := errors.AsType[*fs.PathError](err); ok {
			return request, fmt.Errorf("%s cannot be read: %w", o.Clusters, failure.Err)
		}
		if request.Clusters, err = handwritten.ReadClusters(o.Clusters, data); err != nil {
			return request, err
		}
	}
	request.Checkouts, err = handwritten.Open(o.Dir, o.Paths, o.Repos)
	return request, err
}
