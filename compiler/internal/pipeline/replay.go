package pipeline

import (
	"context"
	"slices"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/rules"
	"github.com/garboard/garboard/compiler/model"
)

// recallCluster adds a cluster to the run from its record, and reports whether that still holds.
func (h *hubRun) recallCluster(ctx context.Context, m *member) bool {
	if h.memory == nil || h.memory.last.Records[m.spec.Name] == nil {
		return false
	}
	key := h.memory.last.Records[m.spec.Name]
	var record clusterRecord
	objects, ok := h.store.Get(model.Digest(key), &record)
	if !ok || model.Digest(record.Print) != h.memory.prints.Of(m.spec) || !h.memory.probe.Unchanged(record.Reads) {
		return false
	}
	common := h.memory.commons.Get(model.Digest(record.Common), func() *commonRecord { return h.recallCommon(record) })
	if common == nil || !h.isAsRecorded(ctx, m, record) {
		return false
	}

	h.recalled.Add(1)
	h.memory.noteRecord(m.spec.Name, key)
	h.space.Adopt(record.Reads)
	h.replayCluster(m, record, common, objects)
	for _, folder := range record.Folders {
		if !h.Collector.Failed() && h.handOnStored(folder, h.stored) != nil {
			h.memory.hasLostFiles.Store(true)
		}
	}
	return true
}

// isAsRecorded reports whether a member sees the same of its hub as when its record was made.
func (h *hubRun) isAsRecorded(ctx context.Context, m *member, record clusterRecord) bool {
	var open *openHub
	if m == h.self {
		// If such a hold fails, any hub's folder may have to keep that cluster's Application.
		if slices.ContainsFunc(h.spec.Settings.Holds, func(hold model.Hold) bool { return hold.Addon == "" }) {
			return false
		}
	} else if open = h.opened(ctx); open == nil {
		return false
	}
	return model.Digest(record.Hub) == h.seenBy(m, open)
}

func (h *hubRun) recallCommon(record clusterRecord) *commonRecord {
	common := &commonRecord{}
	if _, ok := h.store.Get(model.Digest(record.Common), common); !ok {
		return nil
	}
	return common
}

func (h *hubRun) replayCluster(m *member, record clusterRecord, common *commonRecord, objects []*model.Object) {
	again := h.onDemand(m)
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
		h.memory.noteSources(common.Sources)
		h.spec.NoteEffective(common.Patches)
	})

	if m == h.self {
		h.replayClosing(record.Closed, objects, again)
	} else {
		m.replaySummaries(record.Summaries, objects[0], again)
	}
	m.totals = record.Totals
	m.isEvaluated = true
	m.hasAddonOn = m.totals.Addons > 0
	if !h.options.KeepFiles {
		return
	}
	m.cluster.Addons = again.placements(common.Placements)
	if m.spec.Register != nil {
		m.cluster.Registration = objects[len(objects)-1]
	}
	h.mixtures.noteLater(m.spec.Name, func() { again.generated() })
}

// replaySummaries gives a spoke what closing its hub needs. The first summary is that of the parent.
func (m *member) replaySummaries(summaries []*deployment.Summary, parent *model.Object, again *onDemand) {
	for _, summary := range summaries {
		summary.Subject.Origin.Locate = again.locateManifest(summary.Addon)
		m.useProject(summary.Project)
	}
	m.summaries = summaries
	m.parent = model.Resource{Object: parent, Origin: summaries[0].Subject.Origin}
}

func (h *hubRun) replayClosing(closed *closedHub, objects []*model.Object, again *onDemand) {
	h.deployedAddons = closed.DeployedAddons
	h.renderedProjects = closed.RenderedProjects
	for i, origin := range closed.ProjectOrigins {
		origin.Locate = again.locateProject(objects[i].Name)
		resource := model.Resource{Object: objects[i], Origin: origin}
		h.projects = append(h.projects, model.Project{Resource: resource, Hubs: []string{h.self.spec.Name}})
	}
}
