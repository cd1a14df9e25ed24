package pipeline

import (
	"context"
	"sync"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/reference"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/internal/rules"
	"github.com/garboard/garboard/compiler/internal/validate/kinds"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
)

// bareCluster is what the rules need to know of a cluster, whichever addons it has.
type bareCluster struct {
	// described has no kinds.
	described deployment.Cluster
	version   kube.Version
	hub       deployment.Hub
	ownCRDs   []model.Resource
	// declaredAPIs has those of each addon, and under "" the cluster's own.
	declaredAPIs map[string][]string
}

// mixtures checks clusters whose addons come from more than one compile.
type mixtures struct {
	mutex    sync.Mutex
	clusters map[string]*bareCluster
	// later holds, for each recalled cluster, the function that has it noted.
	later sync.Map

	// These are made for the first check, and shared so that each distinct object is judged once.
	reader    *kinds.Reader
	collector *diag.Collector
	checker   *rules.Checker
}

func (m *mixtures) note(open *openHub, output *render.ClusterOutput) {
	bare := &bareCluster{
		described:    *describedCluster(output),
		version:      output.Kinds.Version,
		hub:          deployment.Hub{Name: output.Hub, Version: open.Version, Config: open.config},
		ownCRDs:      output.OwnCRDs,
		declaredAPIs: map[string][]string{"": output.APIs},
	}
	bare.described.Kinds = nil
	bare.described.Complete = true
	for _, addon := range output.Rendered {
		if len(addon.APIs) > 0 {
			bare.declaredAPIs[addon.Name] = addon.APIs
		}
	}

	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.clusters == nil {
		m.clusters = map[string]*bareCluster{}
	}
	m.clusters[output.Name] = bare
}

func (m *mixtures) noteLater(cluster string, note func()) { m.later.Store(cluster, note) }

// CheckCluster applies the rules to a cluster of the run as if it had just some addons.
func (r *Run) CheckCluster(ctx context.Context, cluster string, addons []*model.Application) []model.Diagnostic {
	m := &r.mixtures
	if note, isRecalled := m.later.Load(cluster); isRecalled {
		note.(func())()
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	bare := m.clusters[cluster]
	if bare == nil {
		return nil
	}
	if m.checker == nil {
		m.reader = kinds.NewReader(nil, nil)
		m.collector = diag.NewCollector(r.space, rules.Descriptions())
		m.checker = rules.NewChecker(m.collector, nil, reference.NewReader(nil), nil)
	}
	m.checker.Cluster(ctx, bare.with(addons, m.reader))
	m.checker.Finish()
	defer m.collector.Clear()

	var found []model.Diagnostic
	for _, diagnostic := range m.collector.Diagnostics() {
		if !r.Collector.Ignores(diag.FindingOf(diagnostic)) {
			found = append(found, diagnostic)
		}
	}
	return found
}

func (b *bareCluster) with(addons []*model.Application, reader *kinds.Reader) *deployment.Index {
	cluster := b.described
	cluster.Kinds = reader.NewTable(b.version)
	cluster.Kinds.AddCRDs(b.ownCRDs, "")
	for _, addon := range addons {
		cluster.Kinds.AddCRDs(addon.Resources, addon.Addon)
	}
	cluster.Kinds.AddAPIs(b.declaredAPIs[""], "")

	hubCluster := &deployment.Cluster{Name: b.hub.Name, IsHub: true, Kinds: reader.NewTable(b.version)}
	contents := deployment.Contents{Hub: &b.hub, Cluster: &cluster}
	for _, addon := range addons {
		cluster.Kinds.AddAPIs(b.declaredAPIs[addon.Addon], addon.Addon)
		contents.Applications = append(contents.Applications, committed(addon, &cluster, hubCluster))
	}
	return deployment.NewIndex(contents)
}
