// Package kustomize builds kustomizations and applies patches in-process. It
// is the only package that imports kustomize.
//
// The library fetches URLs and starts git and helm by itself, and no option
// stops it. So a build has two steps. The first gathers every input into a tree
// in memory, with each reference replaced by a name in that tree. The second
// runs the library on that tree, which is all that it depends on.
package kustomize

import (
	"context"
	"errors"
	"path"
	"sync"

	"github.com/garboard/garboard/compiler/internal/cache"
	"github.com/garboard/garboard/compiler/internal/render/decode"
	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/internal/source"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/memo"
)

// Builder serves one run, and is safe for concurrent use.
type Builder struct {
	sources *source.Resolver
	charts  *helm.Renderer
	decoder *decode.Decoder

	outcomes memo.Map[requestKey, outcome]
	builds   memo.Map[model.Digest, []built]
	patches  memo.Map[model.Digest, []edit]
	patched  memo.Map[[2]model.Digest, *model.Object]
	matchers memo.Map[Target, *matcher]
	readings memo.Map[folderKey, reading]
	// drops holds the steps that partial builds have dropped from each folder, in order.
	drops sync.Map
}

// New returns a builder that shares the run's sources, charts and decoder.
func New(sources *source.Resolver, charts *helm.Renderer, decoder *decode.Decoder) *Builder {
	b := &Builder{sources: sources, charts: charts, decoder: decoder}
	b.outcomes.Clock = decoder.Clock
	b.builds.Clock = decoder.Clock
	b.patches.Clock = decoder.Clock
	b.patched.Clock = decoder.Clock
	b.matchers.Clock = decoder.Clock
	b.readings.Clock = decoder.Clock
	return b
}

// Request names a kustomization.
type Request struct {
	Space *workspace.Space
	Dir   string
	// Capabilities is what helmCharts see, unless an entry sets its own.
	Capabilities helm.Capabilities
	// HelmVersion is the Helm that renders them.
	HelmVersion model.HelmVersion
	// Vary is passed on to every helm.Release.
	Vary string
	// Edits may be nil.
	Edits *Edits
	// Partial builds what it can without the plugins, the remote inputs that cannot be had, and missing resources.
	Partial bool
	// IsUnrestricted, if set, is asked whether files may lie outside their kustomization's folder.
	// It must give the same answer throughout a run.
	IsUnrestricted func() bool
}

// Output is the result of a build. It is shared: copy a slice before changing it.
type Output struct {
	Resources []model.Resource
	// Remotes are the files, git bases and charts that were fetched, each at the
	// user's line that leads to it.
	Remotes    []model.Source
	Impurities []helm.Impurity
	// Charts are the entries of helmCharts, with the values that the user's own files give them.
	Charts []helm.Use
	// UsesCluster is false if the request's Capabilities, HelmVersion and Vary make no difference.
	UsesCluster bool
	// Hidden holds the faults of the inputs that a partial build has left out.
	Hidden error
}

type requestKey struct {
	space *workspace.Space
	dir   string
	edits model.Digest
	// forCharts covers the parts of a request that only helmCharts see. It is zero
	// in the first lookup, since most kustomizations have no charts and serve every cluster.
	forCharts model.Digest
}

type outcome struct {
	output      *Output
	err         error
	usesCluster bool
	forCharts   model.Digest
}

// Build returns the objects that `kustomize build --enable-helm` prints. A fault
// has no position if the request is to blame, or the Space is not the user's.
func (b *Builder) Build(ctx context.Context, request Request) (*Output, error) {
	request.Dir = path.Clean(request.Dir)
	key := requestKey{space: request.Space, dir: request.Dir, edits: memo.Key(request.Edits, request.Partial)}
	forCharts := func() model.Digest { return memo.Key(request.Capabilities, request.HelmVersion, request.Vary) }
	compute := func() outcome {
		g := &gatherer{Builder: b, request: request, tree: tree{}}
		g.written = map[int]manifest.Document{}
		output, err := g.build(ctx)
		return outcome{output, err, g.usesCluster, forCharts()}
	}

	result := b.outcomes.Get(key, compute)
	if result.usesCluster {
		key.forCharts = forCharts()
		if key.forCharts != result.forCharts {
			result = b.outcomes.Get(key, compute)
		}
	}
	return result.output, result.err
}

func (g *gatherer) build(ctx context.Context) (_ *Output, err error) {
	defer recoverAsFault(&err)
	root := g.kustomization(ctx, folder{space: g.request.Space, dir: g.request.Dir}, nil, site{})
	hidden := errors.Join(g.faults...)
	if root == nil || !g.canBuild() {
		return nil, hidden
	}
	run := g.run
	if hidden != nil {
		run = g.runPartial
	}
	documents, err := run(root)
	if err != nil {
		return nil, errors.Join(err, hidden)
	}
	resources, err := g.resources(root, documents)
	if err != nil {
		return nil, errors.Join(err, hidden)
	}
	return &Output{
		Resources:   resources,
		Remotes:     g.remotes,
		Impurities:  g.impurities,
		Charts:      g.uses,
		UsesCluster: g.usesCluster,
		Hidden:      hidden,
	}, nil
}

func (g *gatherer) run(root *layer) ([]built, error) {
	documents, err := g.buildOnce(g.tree, root)
	if err != nil {
		return nil, g.diagnose(root, err)
	}
	return documents, nil
}

// buildOnce returns what the library makes of a tree, and its own error.
func (g *gatherer) buildOnce(files tree, root *layer) ([]built, error) {
	key := memo.Key("kustomize", files.key(), root.name)
	return g.builds.Do(key, func() ([]built, error) {
		return cache.Value(g.decoder.Store, key, func() ([]built, error) { return files.build(root.name) })
	})
}
