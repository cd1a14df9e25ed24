package generate

import (
	"cmp"
	"slices"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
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

// routeTo returns the addons on a path from n to target, both included, or nil.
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
	byName := func(n *node, name string) int { return cmp.Compare(n.Name, name) }
	if i, ok := slices.BinarySearchFunc(g.nodes, name, byName); ok {
		return g.nodes[i]
	}
	return nil
}

// dependents names the addons that wait for n.
func (g graph) dependents(n *node) []string {
	var names []string
	for _, other := range g.nodes {
		if other != n && other.follows(n) {
			names = append(names, other.Name)
		}
	}
	return names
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
