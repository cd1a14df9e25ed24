package pipeline

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/internal/rules"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/image"
	"github.com/garboard/garboard/internal/memo"
	"github.com/garboard/garboard/internal/tree"
)

// spokeRecord is all that compiling a spoke adds to a run. Its objects are its parent and, if it has one, its Secret.
type spokeRecord struct {
	// Print is the spoke's fingerprint, and Hub the digest of what it sees of its hub.
	Print []byte
	Hub   []byte
	// Reads are those of its values files and patches, and of the files whose lines its rules have consulted.
	Reads []workspace.Read `json:",omitempty"`
	// Common is the key of the rest.
	Common []byte

	Folders   []storedFolder
	Summaries []deployment.Summary
	Findings  []diag.Finding `json:",omitempty"`
	// Trace lacks the offer.
	Trace rules.Trace
}

// commonRecord is the part of a record that many spokes have alike.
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

// rememberSpoke stores the record of a spoke that was just compiled, unless more of it outlives it than a record holds.
func (h *hubRun) rememberSpoke(
	m *member, output *render.ClusterOutput, g *generated, journal diag.Journal, trace rules.Trace,
) {
	isRedirected := func(addon *deployment.Application) bool { return addon.DestinationCluster != g.index.Cluster }
	hasVisitors := len(g.visitors) > 0 || slices.ContainsFunc(g.addons, isRedirected)
	if hasVisitors || h.isHeld(m.spec.Name) || h.Collector.Failed() || !h.store.Complete() {
		return
	}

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
	fingerprint := h.spokes.prints.Of(m.spec)
	record := spokeRecord{
		Print:     fingerprint[:],
		Reads:     h.space.ReadsOf(slices.Concat(filesOf(output), journal.Files)),
		Hub:       h.open.digest[:],
		Common:    h.storeByContent(common),
		Summaries: m.summaries,
		Findings:  journal.Findings,
		Trace:     trace,
	}
	for _, application := range append([]*deployment.Application{g.parent}, g.addons...) {
		digest := tree.DigestOf(application.Resources)
		record.Folders = append(record.Folders, storedFolder{application.Folder, digest[:]})
	}
	objects := []*model.Object{m.parent.Object}
	if m.spec.Register != nil {
		objects = append(objects, g.parent.Resources[0].Object)
	}
	h.spokes.noteRecord(m.spec.Name, h.storeByContent(record, objects...))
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

// digestForSpokes covers all that a spoke sees of its hub: its objects with their places, and its projects.
// Those of its addons may draw on the spokes' labels.
func (h *hubRun) digestForSpokes(open *openHub, output *render.ClusterOutput) model.Digest {
	parts := []any{
		h.spokes.prints.Of(h.self.spec), h.space.ReadsOf(filesOf(output)),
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

// recallSpoke adds a spoke to the run from its record, and reports whether that still holds.
func (h *hubRun) recallSpoke(ctx context.Context, m *member) bool {
	if h.spokes == nil || h.spokes.last.Records[m.spec.Name] == nil {
		return false
	}
	key := h.spokes.last.Records[m.spec.Name]
	var record spokeRecord
	objects, ok := h.store.Get(model.Digest(key), &record)
	if !ok || model.Digest(record.Print) != h.spokes.prints.Of(m.spec) || !h.spokes.probe.Unchanged(record.Reads) {
		return false
	}
	common := h.spokes.commons.Get(model.Digest(record.Common), func() *commonRecord { return h.recallCommon(record) })
	if open := h.opened(ctx); common == nil || open == nil || model.Digest(record.Hub) != open.digest {
		return false
	}

	h.recalled.Add(1)
	h.spokes.noteRecord(m.spec.Name, key)
	h.space.Adopt(record.Reads)
	h.replaySpoke(m, record, common, objects)
	for _, folder := range record.Folders {
		if !h.Collector.Failed() && h.handOnStored(folder, h.stored) != nil {
			h.spokes.hasLostFiles.Store(true)
		}
	}
	return true
}

func (h *hubRun) recallCommon(record spokeRecord) *commonRecord {
	common := &commonRecord{}
	if _, ok := h.store.Get(model.Digest(record.Common), common); !ok {
		return nil
	}
	return common
}

func (h *hubRun) replaySpoke(m *member, record spokeRecord, common *commonRecord, objects []*model.Object) {
	again := h.onDemand(m.spec)
	for addon, ignores := range common.Ignores {
		ignores = slices.Clone(ignores)
		for i := range ignores {
			ignores[i].Addon = addon
			ignores[i].Origin = again.ignoreOrigin(addon, i)
		}
		h.Collector.AddIgnores(m.spec.Name, ignores)
	}
	h.Collector.Replay(diag.Journal{Findings: record.Findings, Accepting: common.Accepting})
	h.checker.Replay(record.Trace)
	common.replayOnce.Do(func() {
		h.checker.Replay(rules.Trace{Offer: common.Offer})
		h.spokes.noteSources(common.Sources)
		h.spec.NoteEffective(common.Patches)
	})

	m.summaries = record.Summaries
	for i, summary := range m.summaries {
		m.summaries[i].Subject.Origin.Locate = again.locateManifest(summary.Addon)
		m.useProject(summary.Project)
	}
	m.parent = model.Resource{Object: objects[0], Origin: m.summaries[0].Subject.Origin}
	m.totals = model.Totals{Clusters: 1, Addons: len(m.summaries) - 1}
	m.isEvaluated = true
	m.hasAddonOn = m.totals.Addons > 0
	if !h.options.KeepFiles {
		return
	}
	m.cluster.Addons = again.placements(common.Placements)
	if len(objects) > 1 {
		m.cluster.Registration = objects[1]
	}
	h.mixtures.noteLater(m.spec.Name, func() { again.generated() })
}
