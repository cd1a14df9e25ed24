package pipeline

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/generate"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/internal/rules"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/image"
	"github.com/garboard/garboard/internal/memo"
	"github.com/garboard/garboard/internal/tree"
)

// reporters are the stages that report findings about a cluster once it is rendered.
type reporters struct {
	collector *diag.Collector
	generator *generate.Generator
	checker   *rules.Checker
}

// recording returns reporters that also keep what they do, for a record.
func (r reporters) recording() reporters {
	collector := r.collector.WithJournal()
	return reporters{collector, r.generator.ReportingTo(collector), r.checker.WithTrace(collector)}
}

// clusterRecord is all that compiling a cluster adds to a run. The objects beside it are a spoke's
// parent or a hub's projects, and then the cluster's Secret if it has one.
type clusterRecord struct {
	// Print is the cluster's fingerprint, and Hub the digest of what it sees of its hub.
	Print []byte
	Hub   []byte
	// Reads are those of its values files and patches, and of the files whose lines its rules have consulted.
	Reads []workspace.Read `json:",omitempty"`
	// Common is the key of the rest.
	Common []byte

	Folders  []storedFolder
	Totals   model.Totals
	Findings []diag.Finding `json:",omitempty"`
	// Trace lacks the offer.
	Trace rules.Trace
	// Summaries is set for a spoke, and Closed for a hub.
	Summaries []*deployment.Summary `json:",omitempty"`
	Closed    *closedHub            `json:",omitempty"`
}

// closedHub is what remains of a hub.
type closedHub struct {
	ProjectOrigins   []model.Origin
	DeployedAddons   map[string]bool
	RenderedProjects []string
}

// commonRecord is the part of a record that many clusters have alike.
type commonRecord struct {
	Sources    []string
	Placements []model.Placement
	// Ignores holds the entries of each addon.
	Ignores   map[string][]diag.Ignore
	Accepting []diag.IgnoreID
	Offer     rules.Offer
	// Patches names those of the transforms that have changed an object.
	Patches []string

	replayOnce sync.Once
}

// rememberCluster stores the record of a cluster that was just compiled, unless it leaves more than a record holds.
func (h *hubRun) rememberCluster(m *member, open *openHub, output *render.ClusterOutput, g *generated, by reporters) {
	trace, isTraced := by.checker.Trace()
	isRedirected := func(addon *deployment.Application) bool { return addon.DestinationCluster != g.index.Cluster }
	hasVisitors := len(g.visitors) > 0 || slices.ContainsFunc(g.addons, isRedirected)
	if g.parent == nil || h.Collector.Failed() || !h.store.Complete() {
		return
	}
	if !isTraced || hasVisitors || h.isHeld(m.spec.Name) {
		return
	}

	journal := by.collector.Journal()
	common := &commonRecord{
		Sources:    sourcesOf(output),
		Placements: output.Placements,
		Ignores:    map[string][]diag.Ignore{},
		Accepting:  journal.Accepting,
		Offer:      trace.Offer,
	}
	for _, addon := range output.Rendered {
		common.Ignores[addon.Name] = addon.Ignore
		common.Patches = append(common.Patches, addon.EffectivePatches...)
	}
	trace.Offer = rules.Offer{}
	fingerprint := h.memory.prints.Of(m.spec)
	hub := h.seenBy(m, open)
	record := clusterRecord{
		Print:     fingerprint[:],
		Reads:     h.space.ReadsOf(slices.Concat(filesOf(output), journal.Files)),
		Hub:       hub[:],
		Common:    h.storeByContent(common),
		Summaries: m.summaries,
		Totals:    m.totals,
		Findings:  journal.Findings,
		Trace:     trace,
	}
	addFolder := func(application *model.Application) {
		digest := tree.DigestOf(application.Resources)
		record.Folders = append(record.Folders, storedFolder{application.Folder, digest[:]})
	}
	addFolder(g.parent.Application)
	for _, addon := range g.addons {
		addFolder(addon.Application)
	}

	var objects []*model.Object
	if m == h.self {
		addFolder(open.root)
		record.Closed = &closedHub{DeployedAddons: h.deployedAddons, RenderedProjects: h.renderedProjects}
		for _, project := range h.projects {
			objects = append(objects, project.Object)
			record.Closed.ProjectOrigins = append(record.Closed.ProjectOrigins, project.Origin)
		}
	} else {
		objects = append(objects, m.parent.Object)
	}
	if m.spec.Register != nil {
		objects = append(objects, g.parent.Resources[0].Object)
	}
	h.memory.noteRecord(m.spec.Name, h.storeByContent(record, objects...))
}

// storeByContent stores a value under its own digest, which it returns. The objects must follow from the value.
func (c *compilation) storeByContent(value any, objects ...*model.Object) []byte {
	encoded, _ := json.Marshal(value) // the records are plain data
	key := memo.Key("record", encoded)
	c.store.PutEncoded(key, encoded, objects...)
	return key[:]
}

// filesOf names the values files and patches that evaluating a cluster has read or looked for.
func filesOf(output *render.ClusterOutput) []string {
	var files []string
	for _, addon := range output.Rendered {
		files = append(files, addon.Files...)
	}
	return files
}

// seenBy returns the digest of what a member sees of its hub. One that is its own hub has no need of open, and
// sees only the size of the fleet, by which its Applications go.
func (h *hubRun) seenBy(m *member, open *openHub) model.Digest {
	if m == h.self {
		return memo.Key(len(h.spec.Clusters) + len(h.spec.Faulty))
	}
	return open.digest
}

// digestForSpokes covers all that a spoke sees of its hub: its objects with their places, and its projects.
// Those of its addons may draw on the spokes' labels.
func (h *hubRun) digestForSpokes(open *openHub) model.Digest {
	parts := []any{
		h.memory.prints.Of(h.self.spec), h.space.ReadsOf(filesOf(open.output)),
		h.generator.Digest(open.Hub), open.draft.ExpandedSets,
	}
	for _, project := range open.draft.Projects {
		parts = append(parts, project.Digest, project.Policy)
	}
	return memo.Key(parts...)
}

// sourcesOf names what decides which files and remote inputs the renderer asks for.
func sourcesOf(output *render.ClusterOutput) []string {
	var sources []string
	add := func(parts ...any) { sources = append(sources, fmt.Sprintf("%#v", parts)) }
	manifests := slices.Clone(output.CRDs)
	for _, addon := range output.Rendered {
		manifests = append(manifests, addon.Manifests...)
		if chart := addon.Helm; chart != nil {
			add("chart", chart.Repo, chart.Git, chart.Chart, chart.Version, chart.HelmVersion)
		}
		if addon.Kustomize != "" {
			add("kustomization", addon.Kustomize)
		}
		for _, pinned := range pinnedImages(addon) {
			add("image", pinned)
		}
	}
	for _, entry := range manifests {
		add("manifests", entry.Git, entry.Ref, entry.Path)
	}
	return sources
}

// pinnedImages returns the images to which a transform has added a digest.
func pinnedImages(addon *render.Addon) []string {
	if !slices.ContainsFunc(addon.Transforms, func(transform *fleet.Transform) bool { return transform.Pin }) {
		return nil
	}
	var pinned []string
	for _, change := range addon.Transformations {
		if change.After == nil || !image.MayName(change.After) {
			continue
		}
		before := image.Uses(change.Before)
		for _, use := range image.Uses(change.After) {
			name, _, hasDigest := strings.Cut(use.Text, "@")
			if hasDigest && slices.ContainsFunc(before, func(old image.Use) bool { return old.Text == name }) {
				pinned = append(pinned, name)
			}
		}
	}
	return pinned
}
