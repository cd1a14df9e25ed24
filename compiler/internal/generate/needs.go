package generate

import (
	"fmt"
	"slices"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/reference"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
)

// need is an addon with an object that cannot become Healthy without one of some other addons.
type need struct {
	reference.Wait
	user *node
	// providers is parallel to Awaited.
	providers []*node
}

func (n need) reason() string {
	switch n.Cause {
	case reference.BindsOnUse:
		return fmt.Sprintf("its pods must use %s before that binds", n.Waiter)
	case reference.IsServedBy:
		return fmt.Sprintf("it serves %s", n.Waiter)
	case reference.IsInNamespace:
		return "it creates the namespace " + n.For.Name
	default:
		return fmt.Sprintf("it provides %s for %s", n.For, n.Waiter)
	}
}

// indexReferences indexes the objects that a sync of the cluster's addons applies.
func (g graph) indexReferences() *reference.Index {
	var items []deployment.Item
	applications := map[*node]*deployment.Application{}
	cluster := &deployment.Cluster{Kinds: g.cluster.Kinds}
	for _, n := range g.nodes {
		destination := model.Destination{Namespace: n.Namespace}
		applications[n] = &deployment.Application{
			Application:        &model.Application{Addon: n.Name, Destination: destination},
			DestinationCluster: cluster,
			Committed:          true,
		}
	}
	g.eachObject(func(n *node, resource model.Resource) { items = append(items, applications[n].Item(resource)) })
	index := g.references.NewIndex(items)
	for _, n := range g.nodes {
		exists := g.cluster.IsHub() && n.Namespace == g.cluster.ArgoNamespace
		if !exists && slices.Contains(manifest.Strings(n.body, optionsPath...), createNamespace) {
			index.AddNamespace(n.Namespace, applications[n])
		}
	}
	return index
}

// needsAmong returns the waits that lead from one addon to others.
func (g graph) needsAmong(index *reference.Index) []need {
	var needs []need
	for _, wait := range index.Waits() {
		each := need{Wait: wait, user: g.find(wait.Waiter.Application.Addon)}
		for _, awaited := range wait.Awaited {
			each.providers = append(each.providers, g.find(awaited.Application.Addon))
		}
		if !slices.Contains(each.providers, each.user) {
			needs = append(needs, each)
		}
	}
	return needs
}

// yields reports whether the user has settled the order, with a wave or by syncing the provider by hand.
func (n need) yields(provider *node) bool {
	_, isPinned := n.user.pinnedWave()
	return isPinned || !argo.Automated(provider.body)
}

// wants holds, for each addon, those that it needs.
type wants map[*node][]*node

// linkNeeds orders addons by what their objects wait for. It never closes a cycle.
func (g graph) linkNeeds(needs []need) {
	wanted := wants{}
	for _, each := range needs {
		if !slices.Contains(wanted[each.user], each.providers[0]) {
			wanted[each.user] = append(wanted[each.user], each.providers[0])
		}
	}
	for _, each := range needs {
		if each.Cause == reference.Names && each.For.IsFoundation() {
			each.comeAfter(each.providers[0], wanted)
		}
	}
	// Anything else may come in the same wave, so it gets an edge only if it would come later.
	for hasMoved := true; hasMoved; {
		g.countWaves()
		hasMoved = slices.ContainsFunc(needs, func(each need) bool {
			provider := slices.MinFunc(each.providers, func(a, b *node) int { return a.wave - b.wave })
			return provider.wave > each.user.wave && (each.comeAfter(provider, wanted) || each.catchUp(provider))
		})
	}
}

// comeAfter puts the user after a provider that can do without it, and reports whether that is a new edge.
func (n need) comeAfter(provider *node, wanted wants) bool {
	if n.user.follows(provider) || n.yields(provider) || wanted.leads(provider, n.user, map[*node]bool{}) {
		return false
	}
	return n.user.link(provider, n.reason()) == nil
}

// catchUp puts the user in the wave of a provider that needs it in turn, since only there can both come up.
// It reports whether that took a new edge.
func (n need) catchUp(provider *node) bool {
	if n.yields(provider) || provider.routeTo(n.user, map[*node]bool{}) != nil {
		return false
	}
	for _, each := range provider.after {
		if each.to.wave == provider.wave-1 && !n.user.follows(each.to) && !n.yields(each.to) {
			reason := fmt.Sprintf("%s comes after it, and must share a wave with %s", provider.Name, n.user.Name)
			return n.user.link(each.to, reason) == nil
		}
	}
	return false
}

// leads reports whether one addon comes after another or needs it, by any route.
func (w wants) leads(from, to *node, seen map[*node]bool) bool {
	if from == to || seen[from] {
		return from == to
	}
	seen[from] = true
	return slices.ContainsFunc(w[from], func(next *node) bool { return w.leads(next, to, seen) }) ||
		slices.ContainsFunc(from.after, func(each edge) bool { return w.leads(each.to, to, seen) })
}
