package generate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/internal/reference"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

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
	graph.linkFirst()
	index := graph.indexReferences()
	graph.linkWebhooks(index, namespaces)
	graph.linkNeeds(graph.needsAmong(index))
	graph.assignWaves()
}

// linkStated adds the edges that the user wrote in a field, which is needs or after.
func (g graph) linkStated(n *node, field string, names []string) {
	for i, name := range names {
		at := func() model.Position { return n.Origin.At(field, strconv.Itoa(i)) }
		other := g.find(name)
		if other == nil {
			isOff := func(placement model.Placement) bool { return placement.Addon == name && !placement.On }
			if field == "needs" && slices.ContainsFunc(g.cluster.Placements, isOff) {
				message := fmt.Sprintf("%s needs %s, which is off", n.Name, name)
				const hint = "turn %s on there, or move it from needs to after, which counts only where it is on"
				g.report(ruleid.Dependency, n, at(), message, fmt.Sprintf(hint, name))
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
		message := fmt.Sprintf("%s uses the kind %s from %s, but cannot be created after it: %s",
			n.Name, resource.Kind, owner.Name, strings.Join(cycle, " -> "))
		const hint = "its first sync will fail; move the CRDs, or these objects, into an addon of their own"
		g.report(ruleid.WavesIgnored, n, resource.Origin.At(), message, hint)
	}
}

// linkFirst puts the addons that say first before all others, except those that they cannot do without.
func (g graph) linkFirst() {
	for _, first := range g.nodes {
		for _, n := range g.nodes {
			if first.First && !n.First && !n.follows(first) {
				n.link(first, "it is marked first")
			}
		}
	}
}

func (g graph) linkWebhooks(index *reference.Index, namespaces map[string]renderedNamespace) {
	type owned struct {
		reference.Webhook
		owner *node
	}
	var webhooks []owned
	for _, entry := range index.Entries {
		for _, each := range entry.Webhooks {
			webhooks = append(webhooks, owned{each, g.find(entry.Application.Addon)})
		}
	}
	if webhooks == nil {
		return
	}
	g.eachObject(func(n *node, resource model.Resource) {
		request := reference.RequestFor(resource.Object, g.cluster.Kinds)
		for _, each := range webhooks {
			if !n.follows(each.owner) && each.Intercepts(request, namespaces[resource.Namespace].labels) {
				n.link(each.owner, fmt.Sprintf("its webhook %s admits %s", each.Name, resource))
			}
		}
	})
}

var wavePath = model.Path{"metadata", "annotations", argo.WaveAnnotation}

// pinnedWave returns the wave that a layer has set, if any. Later addons count their waves from it.
func (n *node) pinnedWave() (int, bool) {
	text := manifest.String(n.body, wavePath...)
	if text == "" {
		return 0, false
	}
	wave, err := strconv.Atoi(text)
	return wave, err == nil
}

// checkPin reports a wave that a layer has set too early.
func (g graph) checkPin(n *node) {
	if i := slices.IndexFunc(n.after, func(each edge) bool { return each.to.wave >= n.wave }); i >= 0 {
		first := n.after[i]
		message := fmt.Sprintf("%s is put in wave %d, so it does not wait for %s, although %s",
			n.Name, n.wave, first.to.Name, first.reason)
		const hint = "remove the annotation, and state the order with needs or after"
		g.report(ruleid.WavesIgnored, n, n.origin.At(wavePath...), message, hint)
	}
}

// countWaves gives each addon the first wave that its edges allow.
func (g graph) countWaves() {
	var waveOf func(*node) int
	done := map[*node]bool{}
	waveOf = func(n *node) int {
		if !done[n] {
			done[n] = true
			n.wave = 0
			for _, each := range n.after {
				n.wave = max(n.wave, waveOf(each.to)+1)
			}
			if wave, isPinned := n.pinnedWave(); isPinned {
				n.wave = wave
			}
		}
		return n.wave
	}
	for _, n := range g.nodes {
		waveOf(n)
	}
}

func (g graph) assignWaves() {
	g.countWaves()
	var last []*node
	latest := -1
	for _, n := range g.nodes {
		g.checkPin(n)
		waiting := g.dependents(n)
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
