// Package handwritten reads a repository of Argo CD files as Argo CD would: it
// finds where to start, follows each Application into its sources, expands
// ApplicationSets, and builds the deployment model that the rules check.
//
// Nothing is reported while following, since a file may turn out to be a fragment that
// a parent completes. Each node keeps its errors until it is known to be deployed.
package handwritten

import (
	"cmp"
	"context"
	"sync"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/handwritten/config"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/memo"
	"github.com/garboard/garboard/internal/parallel"
)

// Request says what to read.
type Request struct {
	*Checkouts
	// Config is the repository's .garboard.yaml.
	Config    config.Config
	Renderer  *render.Renderer
	Collector *diag.Collector
	// Clusters are those that are known besides the input's.
	Clusters []argo.ClusterSecret
	// Kubernetes is zero when it is not known.
	Kubernetes kube.Version
	// HelmVersion is zero to follow the Argo CD in the input.
	HelmVersion model.HelmVersion
	// Focus is nil to render everything.
	Focus *model.Focus
	// AssumeUsedAPIs lets charts see the APIs of all objects on their cluster, with or without a CRD.
	AssumeUsedAPIs bool
}

type reader struct {
	Request
	// clusters, crdAPIs and usedAPIs grow between rounds, and do not change during one.
	clusters registry
	crdAPIs  crdAPIs
	usedAPIs usedAPIs
	argoCDs  argoCDs

	folders *layout
	// neverApplied holds the samples and templates, and leftOut what a kustomization or a parent omits.
	neverApplied, leftOut []asideEntry
	// remarks are reported like those, but are about entries that were read as far as they can be.
	remarks []asideEntry

	isUnrestricted func() bool

	listings    memo.Map[location, []string]
	directories memo.Map[directoryKey, directory]
	scans       memo.Map[location, scan]
	templates   memo.Map[string, string]
	valueFiles  memo.Map[location, []model.Layer]
	namedValues memo.Map[location, []string]
}

// Result is all that a repository deploys.
type Result struct {
	// Indexes has one entry for each cluster of each hub.
	Indexes      []*deployment.Index
	Hubs         []*deployment.Hub
	Applications []*deployment.Application
	Projects     []*deployment.Project
	Clusters     []argo.ClusterSecret
	RootCharts   []model.RootChart
	// Deployers is filled in for a request with a focus.
	Deployers []*model.Deployer
	// HelmVersion is the one that the charts were rendered with.
	HelmVersion model.HelmVersion
	Coverage    model.Coverage
}

// maxRounds bounds how often Read starts over with the clusters and CRDs that it has found.
const maxRounds = 6

// Read follows a repository, and reports what it cannot render or expand.
func Read(ctx context.Context, request Request) Result {
	r := newReader(request, cmp.Or(request.HelmVersion, model.Helm4))
	entries := r.findEntries(ctx)
	if aliases := r.findAliases(entries); len(aliases) > 0 {
		request.Checkouts = request.withAliases(aliases, request.Collector)
		r = newReader(request, r.HelmVersion)
		entries = r.findEntries(ctx)
	}
	trees, unsettled := r.followAll(ctx, entries)
	// Argo CD often comes from a chart itself, so its version is known only now.
	if request.HelmVersion == 0 && r.findsHelm3(ctx) {
		r = newReader(request, model.Helm3)
		trees, unsettled = r.followAll(ctx, r.findEntries(ctx))
	}
	if ctx.Err() != nil {
		return Result{}
	}
	if unsettled != nil {
		r.reportUnsettled(unsettled)
	}
	return r.assemble(ctx, trees)
}

func newReader(request Request, version model.HelmVersion) *reader {
	request.HelmVersion = version
	r := &reader{Request: request, crdAPIs: crdAPIs{}, usedAPIs: usedAPIs{}}
	r.clusters.add(request.Clusters)
	r.isUnrestricted = sync.OnceValue(r.findNoRestrictor)
	return r
}

// followAll returns the trees of the root entries, and the Application that still changed them in the last round.
func (r *reader) followAll(ctx context.Context, entries []*entry) (_ []*appTree, unsettled *node) {
	entries = r.withoutDeployedCharts(entries)
	for _, each := range entries {
		r.clusters.add(ClustersIn(each.resources))
	}
	// What one Application deploys can change what another does: a cluster Secret
	// feeds generators, and a CRD feeds charts' tests of capabilities.
	for round := 1; ; round++ {
		trees := make([]*appTree, len(entries))
		parallel.Each(ctx, len(entries), func(i int) { trees[i] = r.follow(ctx, entries[i]) })
		if ctx.Err() != nil {
			return nil, nil
		}
		trees = r.withoutLeftOut(rootTrees(r.withoutFailedFallbacks(trees)))
		changedBy := r.addDiscovered(trees)
		if changedBy == nil || round == maxRounds {
			return trees, changedBy
		}
	}
}

// addDiscovered records the clusters, CRDs and Argo CDs that a round found. It returns the first
// Application that brought a new cluster or CRD, or nil.
func (r *reader) addDiscovered(trees []*appTree) *node {
	var first *node
	for _, each := range trees {
		for _, node := range each.nodes {
			r.argoCDs.add(node.output.Resources)
			hasNewCluster := r.clusters.add(ClustersIn(node.output.Resources))
			hasNewKinds := r.crdAPIs.add(r.destinationOf(node), node, r.Renderer.Kinds)
			usesNewKinds := r.AssumeUsedAPIs && r.usedAPIs.add(r.destinationOf(node), node)
			if first == nil && (hasNewCluster || hasNewKinds || usesNewKinds) {
				first = node
			}
		}
	}
	return first
}
