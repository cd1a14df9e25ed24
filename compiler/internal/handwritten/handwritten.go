// Package handwritten reads a repository of Argo CD files as Argo CD would: it
// finds where to start, follows each Application into its sources, expands
// ApplicationSets, and presents the lot to the rules.
//
// Following reports nothing, since a file may turn out to be a fragment that a
// parent completes. Faults travel with their Application until it is known to be real.
package handwritten

import (
	"context"
	"fmt"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/memo"
	"github.com/garboard/garboard/internal/parallel"
	"github.com/garboard/garboard/internal/ruleid"
)

// Request says what to read.
type Request struct {
	*Checkouts
	Renderer  *render.Renderer
	Collector *diag.Collector
	// Clusters are those that are known besides the input's.
	Clusters []argo.ClusterSecret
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

// Result is all that a repository deploys.
type Result struct {
	// Indexes has one entry for each cluster of each hub.
	Indexes      []*deployment.Index
	Hubs         []*deployment.Hub
	Applications []*deployment.Application
	Projects     []*deployment.Project
	Clusters     []argo.ClusterSecret
}

// mostRounds bounds how often Read starts over with what it has learnt.
const mostRounds = 6

// Read follows a repository, and reports what it cannot render or expand.
func Read(ctx context.Context, request Request) Result {
	r := &reader{Request: request, offers: offers{}}
	r.clusters.add(request.Clusters)
	entries := r.findEntries(ctx)
	for _, each := range entries {
		r.clusters.add(ClustersIn(each.resources))
	}
	// What one Application deploys can change what another does: a cluster Secret
	// feeds generators, and a CRD feeds charts' tests of capabilities.
	for round := 1; ; round++ {
		families := make([]*family, len(entries))
		parallel.Each(ctx, len(entries), func(i int) { families[i] = r.follow(ctx, entries[i]) })
		if ctx.Err() != nil {
			return Result{}
		}
		families = roots(families)
		news := r.learn(families)
		if news != nil && round == mostRounds {
			r.reportUnsettled(news)
		}
		if news == nil || round == mostRounds {
			return r.assemble(ctx, families)
		}
	}
}

// learn takes in the clusters and CRDs that a round found. It returns the first
// Application that brought a new one, or nil.
func (r *reader) learn(families []*family) *node {
	var first *node
	for _, each := range families {
		for _, node := range each.nodes {
			hasNewCluster := r.clusters.add(ClustersIn(node.output.Resources))
			hasNewKinds := r.offers.add(r.awayOf(node), node, r.Renderer.Kinds)
			if first == nil && (hasNewCluster || hasNewKinds) {
				first = node
			}
		}
	}
	return first
}

func (r *reader) reportUnsettled(application *node) {
	report(r.Collector, &diag.Finding{
		Rule: ruleid.NotChecked,
		Message: fmt.Sprintf("%s still brings a new cluster or CRD after %d rounds of following, "+
			"so what that would add is not checked", application, mostRounds),
		Hint: "give all the clusters at once with --clusters",
	}, application.Resource, nil)
}

// report reports the faults in err, which were met in following an object.
// owner is the addon that renders the object, or nil.
func report(collector *diag.Collector, err error, object model.Resource, owner *deployment.Application) {
	for _, finding := range diag.All(err) {
		finding.Subject = subjectOf(object, owner)
		finding.At = finding.At.Or(object.Origin.Position)
		if finding.Unavailable() {
			finding.Rule = ruleid.NotChecked
		}
		if object.Object != nil && finding.At.File != object.Origin.File && len(finding.Notes) == 0 {
			namedAt := object.Origin.At("metadata", "name")
			finding.Notes = []model.Note{{Message: "read for " + object.String(), Position: namedAt}}
		}
		collector.Report(finding)
	}
}

// subjectOf returns the subject of a fault that was met in following an object, which may be absent.
func subjectOf(object model.Resource, owner *deployment.Application) diag.Subject {
	// One fault in a source is one finding, however many Applications share that source.
	subject := diag.Subject{Handwritten: true, OmitsObject: true, Document: object.Origin.Position}
	if object.Object != nil {
		subject.Object = object.String()
	}
	if owner != nil {
		subject.Addon = owner.Addon
		subject.Clusters = []string{owner.Cluster}
	}
	return subject
}
