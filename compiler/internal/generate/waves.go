package generate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

// node is an addon in the graph of one cluster.
type node struct {
	*render.Addon
	// body is its Application, less the wave.
	body   map[string]any
	origin model.Origin
	after  []edge
	wave   int
}

type edge struct {
	to     *node
	reason string
}

func (n *node) dependencies() []model.Dependency {
	var dependencies []model.Dependency
	for _, each := range n.after {
		dependencies = append(dependencies, model.Dependency{Addon: each.to.Name, Reason: each.reason})
	}
	return dependencies
}

// routeTo returns the addons on a way from n to target, both included, or nil.
func (n *node) routeTo(target *node, seen map[*node]bool) []string {
	if n == target {
		return []string{n.Name}
	}
	if seen[n] {
		return nil
	}
	seen[n] = true
	for _, each := range n.after {
		if route := each.to.routeTo(target, seen); route != nil {
			return append([]string{n.Name}, route...)
		}
	}
	return nil
}

func (n *node) follows(other *node) bool {
	return n == other || slices.ContainsFunc(n.after, func(each edge) bool { return each.to == other })
}

// link puts n after other, unless that would close a cycle, which it returns.
func (n *node) link(other *node, reason string) (cycle []string) {
	if route := other.routeTo(n, map[*node]bool{}); route != nil {
		return append([]string{n.Name}, route...)
	}
	n.after = append(n.after, edge{other, reason})
	return nil
}

type graph struct {
	*Generator
	cluster *render.ClusterOutput
	// nodes is sorted by name.
	nodes []*node
}

func (g graph) find(name string) *node {
	if i, ok := slices.BinarySearchFunc(g.nodes, name, func(n *node, name string) int { return cmp.Compare(n.Name, name) }); ok {
		return g.nodes[i]
	}
	return nil
}

// report reports a finding about an addon of the cluster.
func (g graph) report(rule ruleid.ID, n *node, at model.Position, message, hint string) {
	g.collector.Report(diag.Finding{
		Rule:    rule,
		At:      at,
		Message: message,
		Hint:    hint,
		Subject: diag.Subject{Addon: n.Name, Clusters: []string{g.cluster.Name}},
	})
}

// order gives each addon of a cluster its wave.
func (g *Generator) order(cluster *render.ClusterOutput, nodes []*node, namespaces map[string]renderedNamespace) {
	graph := graph{g, cluster, nodes}
	for _, n := range nodes {
		graph.linkStated(n, "needs", n.Needs)
		graph.linkStated(n, "after", n.After)
	}
	graph.eachObject(func(n *node, resource model.Resource) {
		if owner := graph.find(namespaces[resource.Namespace].addon); owner != nil && !n.follows(owner) {
			n.link(owner, "it creates the namespace "+resource.Namespace)
		}
	})
	graph.eachObject(graph.linkCRD)
	graph.linkWebhooks(namespaces)
	graph.assignWaves()
}

func (g graph) eachObject(visit func(*node, model.Resource)) {
	for _, n := range g.nodes {
		for _, resource := range n.Output.Resources {
			if argo.PhasesOf(resource.Object).Sync {
				visit(n, resource)
			}
		}
	}
}

func (g graph) linkStated(n *node, field string, names []string) {
	for i, name := range names {
		at := func() model.Position { return n.Origin.At(field, strconv.Itoa(i)) }
		other := g.find(name)
		if other == nil {
			placed := slices.IndexFunc(g.cluster.Placements, func(placement model.Placement) bool { return placement.Addon == name })
			if field == "needs" && placed >= 0 && !g.cluster.Placements[placed].On {
				g.report(ruleid.Dependency, n, at(), fmt.Sprintf("%s needs %s, which is off", n.Name, name),
					fmt.Sprintf("turn %s on there, or move it from needs to after, which counts only where it is on", name))
			}
			continue
		}
		if other != n && n.follows(other) {
			continue
		}
		if cycle := n.link(other, "it is listed in "+field); cycle != nil {
			g.report(ruleid.Dependency, n, at(), "addons wait for each other: "+strings.Join(cycle, " -> "),
				fmt.Sprintf("remove %q from %s, or another link of the cycle", name, field))
		}
	}
}

func (g graph) linkCRD(n *node, resource model.Resource) {
	custom, _ := g.cluster.Kinds.Custom(resource.Object)
	owner := g.find(custom.Addon)
	if owner == nil || n.follows(owner) {
		return
	}
	if cycle := n.link(owner, "it provides the kind "+resource.Kind); cycle != nil {
		g.report(ruleid.WavesIgnored, n, resource.Origin.At(),
			fmt.Sprintf("%s uses the kind %s from %s, but cannot be created after it: %s", n.Name, resource.Kind, owner.Name, strings.Join(cycle, " -> ")),
			"its first sync will fail; move the CRDs, or these objects, into an addon of their own")
	}
}

var wavePath = model.Path{"metadata", "annotations", argo.WaveAnnotation}

// pinWave heeds a wave that a layer has set. The addons after it then follow from that.
func (g graph) pinWave(n *node) {
	wave, err := strconv.Atoi(manifest.String(n.body, wavePath...))
	if err != nil {
		return
	}
	if i := slices.IndexFunc(n.after, func(each edge) bool { return each.to.wave >= wave }); i >= 0 {
		first := n.after[i]
		g.report(ruleid.WavesIgnored, n, n.origin.At(wavePath...),
			fmt.Sprintf("%s is put in wave %d, so it does not wait for %s, although %s", n.Name, wave, first.to.Name, first.reason),
			"remove the annotation, and state the order with needs or after")
	}
	n.wave = wave
}

func (g graph) assignWaves() {
	var waveOf func(*node) int
	done := map[*node]bool{}
	waveOf = func(n *node) int {
		if !done[n] {
			done[n] = true
			for _, each := range n.after {
				n.wave = max(n.wave, waveOf(each.to)+1)
			}
			g.pinWave(n)
		}
		return n.wave
	}
	var last []*node
	latest := -1
	for _, n := range g.nodes {
		waveOf(n)
		var waiting []string
		for _, other := range g.nodes {
			if other != n && other.follows(n) {
				waiting = append(waiting, other.Name)
			}
		}
		switch {
		case argo.Automated(n.body), len(waiting) == 0 && manifest.Get(n.body, wavePath...) != nil:
		case len(waiting) == 0:
			last = append(last, n)
			continue
		default:
			g.report(ruleid.WavesIgnored, n, n.origin.At("spec", "syncPolicy", "automated"),
				fmt.Sprintf("%s has no automated sync, and %s must wait for it", n.Name, strings.Join(waiting, ", ")),
				"on a new cluster, every later wave waits until someone syncs it by hand")
		}
		latest = max(latest, n.wave)
	}
	// An addon that is synced by hand would hold up every wave after its own.
	for _, n := range last {
		n.wave = latest + 1
	}
}
