package compiler

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/garboard/garboard/compiler/internal/handwritten"
	"github.com/garboard/garboard/compiler/internal/pipeline"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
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
	// HelmVersion is the Helm that renders charts. Zero follows the Argo CD in the
	// input, and is 4 if there is none. The result has the choice in Fleet.HelmVersion.
	HelmVersion model.HelmVersion
	// Ignore holds rules that are not reported.
	Ignore []string
	// NoRules renders hand-written files, and reports only what keeps them from being rendered.
	NoRules bool
	// Focus leaves some Applications unrendered. It may be nil.
	Focus *model.Focus
	// AssumeUsedAPIs lets a chart see the API of every object that is deployed to its cluster, as it would
	// on one that runs them. Without it, the chart sees only the CRDs. It is not meant to go with a Focus.
	AssumeUsedAPIs bool
}

// Lint checks hand-written Argo CD files, following each Application into its
// sources. Positions are relative to Dir, and the Result has no Files. It
// returns an error only for options that are wrong, or when ctx ends.
func Lint(ctx context.Context, options LintOptions) (*Result, error) {
	if err := checkRuleNames(options.Ignore); err != nil {
		return nil, err
	}
	settings := options.forPipeline()
	settings.Skip = options.Ignore
	settings.NoRules = options.NoRules
	if len(options.Paths) == 0 {
		if len(options.Repos) > 0 || options.Clusters != "" || options.Kubernetes != "" {
			return nil, errors.New("--repo, --clusters and --kubernetes describe hand-written files; " +
				"give their path, as in `garboard lint .`")
		}
		if options.HelmVersion != 0 {
			return nil, errors.New("--helm-version is for hand-written files; a fleet sets fleet.helmVersion")
		}
		return compile(ctx, options.Dir, settings)
	}

	if !options.Select.IsEverything() {
		return nil, errors.New("--cluster, --addon, --selector and --stage pick parts of a fleet; " +
			"leave the path out to lint that")
	}
	request, err := options.request()
	if err != nil {
		return nil, err
	}
	isWholeFolder := slices.ContainsFunc(options.Paths, func(name string) bool { return filepath.Clean(name) == "." })
	run, err := pipeline.Lint(ctx, request, isWholeFolder, settings)
	if err != nil {
		return nil, err
	}
	return newResult(run), nil
}

func checkRuleNames(names []string) error {
	var known []string
	for _, rule := range Rules() {
		known = append(known, rule.ID)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return suggest.Unknown("rule", name, known, "`garboard rules` lists them")
		}
	}
	return nil
}

func (o LintOptions) request() (request handwritten.Request, err error) {
	if !slices.Contains([]model.HelmVersion{0, model.Helm3, model.Helm4}, o.HelmVersion) {
		return request, fmt.Errorf("--helm-version takes 3 or 4, not %d", o.HelmVersion)
	}
	request.HelmVersion = o.HelmVersion
	request.Focus = o.Focus
	request.AssumeUsedAPIs = o.AssumeUsedAPIs
	if o.Kubernetes != "" {
		request.Kubernetes, err = kube.ParseVersion(o.Kubernetes)
		if err != nil {
			return request, fmt.Errorf("%q is not a Kubernetes version; write it as in 1.32", o.Kubernetes)
		}
	}
	if o.Clusters != "" {
		request.Clusters, err = o.readClusters()
		if err != nil {
			return request, err
		}
	}
	request.Checkouts, err = handwritten.Open(o.Dir, o.Paths, o.Repos)
	return request, err
}

func (o LintOptions) readClusters() ([]argo.ClusterSecret, error) {
	name := o.Clusters
	if !filepath.IsAbs(name) {
		name = filepath.Join(o.Dir, name)
	}
	data, err := os.ReadFile(name)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("%s cannot be read: %w", o.Clusters, failure.Err)
	}
	absolute, _ := filepath.Abs(name)
	if onDisk, _ := filepath.EvalSymlinks(absolute); o.Revision[onDisk].Data != nil {
		data = o.Revision[onDisk].Data
	}
	return handwritten.ReadClusters(o.Clusters, data)
}
