// Package handwritten reads a repository of Argo CD files as Argo CD would: it
// finds where to start, follows each Application into its sources, expands
// ApplicationSets, and presents the lot to the rules.
//
// Following reports nothing, since a file may turn out to be a fragment that a
// parent completes. Faults travel with their Application until it is known to be real.
package handwritten

import (
	"cmp"
	"context"
	"slices"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/findings"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/internal/rules"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/memo"
	"github.com/garboard/garboard/internal/parallel"
)

// Request says what to read.
type Request struct {
	*Checkouts
	Renderer  *render.Renderer
	Collector *findings.Collector
	// Clusters are those that are known besides the input's.
	Clusters []Cluster
	// Kubernetes is zero when it is not known.
	Kubernetes kube.Version
}

type reader struct {
	Request
	// clusters and offers grow from one round to the next, and stand still within one.
	clusters registry
	offers   offers

	listings    memo.Map[location, []string]
	directories memo.Map[directoryKey, directory]
	valueFiles  memo.Map[location, []model.Layer]
}

// Read returns the input for the rules and the clusters that it found. It
// reports what it cannot render or expand.
func Read(ctx context.Context, request Request) (*rules.Input, []Cluster) {
	r := &reader{Request: request, offers: offers{}}
	r.clusters.add(request.Clusters)
	entries := r.findEntries(ctx)
	for _, each := range entries {
		r.clusters.add(ClustersIn(each.resources))
	}
	// What one Application deploys can change what another does: a cluster Secret
	// feeds generators, and a CRD feeds charts' tests of capabilities.
	const mostRounds = 6
	var families []*family
	for round, changed := 0, true; changed && round < mostRounds; round++ {
		families = make([]*family, len(entries))
		parallel.Each(ctx, len(entries), func(i int) { families[i] = r.follow(ctx, entries[i]) })
		if ctx.Err() != nil {
			return &rules.Input{}, nil
		}
		families = roots(families)
		changed = r.learn(families)
	}
	return r.assemble(ctx, families), r.clusters
}

// learn takes in the clusters and CRDs that a round found, and reports whether any were new.
func (r *reader) learn(families []*family) (changed bool) {
	for _, each := range families {
		for _, node := range each.nodes {
			changed = r.clusters.add(ClustersIn(node.output.Resources)) || changed
			changed = r.offers.add(r.awayOf(node), node, r.Renderer.Kinds) || changed
		}
	}
	return changed
}

// report reports the faults in err, which were met in following an object.
// about gives their addon and cluster.
func report(collector *findings.Collector, err error, object model.Resource, about model.Diagnostic) {
	for _, each := range diag.All(err) {
		diagnostic := about
		diagnostic.Rule, diagnostic.Position = cmp.Or(each.Rule.String(), "render"), each.At.Or(object.Origin.Position)
		diagnostic.Message, diagnostic.Hint, diagnostic.Notes = each.Message, each.Hint, each.Notes
		if each.Unavailable() {
			diagnostic.Rule = "not-checked"
		}
		if object.Object != nil && diagnostic.File != object.Origin.File && len(each.Notes) == 0 {
			diagnostic.Notes = append(slices.Clip(each.Notes), model.Note{Message: "read for " + object.String(), Position: object.Origin.At("metadata", "name")})
		}
		collector.ReportWritten(diagnostic, object)
	}
}
