package handwritten

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/parallel"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/secret"
)

// deployers returns each root with all that it leads to.
func (a *assembly) deployers(ctx context.Context, trees []*appTree, argoCD map[*appTree]string) []*model.Deployer {
	if a.Focus == nil {
		return nil
	}
	var all []*model.Deployer
	byNode := map[*node]*model.Deployer{}
	for _, t := range trees {
		root := &model.Deployer{Root: t.title(), ArgoCD: argoCD[t], Objects: t.resources, Failure: failureOf(t.err)}
		root.Origin.File = t.name
		root.IsChart = t.tool == model.Helm
		root.IsDefaults = t.isFallback
		root.Objects = slices.Concat(root.Objects, a.ownObjects(t, argoCD[t]))
		root.Reached = t.err != nil && a.factsAbout([]location{{a.Space, t.name}}).isChanged
		all = append(all, root)
		isParent := map[*node]bool{}
		for _, n := range t.nodes {
			isParent[n.parent] = true
			byNode[n] = &model.Deployer{Resource: n.Resource, Parent: root, Root: root.Root, ArgoCD: root.ArgoCD}
		}
		for _, n := range t.nodes {
			if a.describe(n, byNode[n], isParent[n]) {
				all = append(all, byNode[n])
			}
			if n.parent != nil {
				byNode[n].Parent = byNode[n.parent]
			}
		}
	}
	parallel.Each(ctx, len(a.nodes), func(i int) {
		byNode[a.nodes[i]].AsksForAPIs = a.asksForAPIs(ctx, a.nodes[i])
	})
	return append(all, a.reachedAside(trees)...)
}

// reachedAside returns a root for each template or sample that may bring a changed file to a cluster.
func (r *reader) reachedAside(trees []*appTree) (roots []*model.Deployer) {
	used := usedBy(trees)
	for _, each := range r.neverApplied {
		failure := "it is a template for another tool"
		if !each.isTemplate() {
			failure = "it looks like a test, an example or an archive, and nothing deploys it"
		}
		if used[each.name] || !each.isTemplate() && !each.holdsArgoObject() {
			continue
		}
		inputs := []location{{r.Space, each.name}}
		for _, resource := range each.resources {
			for _, named := range r.ownPaths(asApplication(resource)) {
				// A token may stand for any of the names in its folder.
				if at := anyToken.FindStringIndex(named.name); at != nil {
					named.name = path.Dir(named.name[:at[0]])
				}
				// A sample often names what is deployed anyway, and then adds nothing.
				input := named.repository.roots[0].join(named.name)
				if named.name != "." && (each.isTemplate() || !isAnyUsed(used, input.name)) {
					inputs = append(inputs, input)
				}
			}
		}
		if r.factsAbout(inputs).isChanged {
			root := &model.Deployer{Root: each.name, Failure: failure, Reached: true}
			root.Origin.File = each.name
			roots = append(roots, root)
		}
	}
	return roots
}

// isAnyUsed reports whether a file or folder, or anything in it, is used.
func isAnyUsed(used map[string]bool, name string) bool {
	return leadsThrough(slices.Collect(maps.Keys(used)), name)
}

// describe fills in a node's deployer. It reports false for an Application that another tree has too.
func (a *assembly) describe(n *node, deployer *model.Deployer, hasChildren bool) bool {
	deployer.Host = n.hostCluster
	if n.isSet() {
		deployer.Objects = n.generated
		if slices.ContainsFunc(diag.All(n.err), hidesApplications) {
			deployer.Failure = failureOf(n.err)
			deployer.Reached = !hasChildren && a.templateMayReadChange(n)
		}
		return true
	}
	application := a.byNode[n]
	if application == nil {
		return false
	}
	deployer.Application = application.Application
	deployer.Objects = application.Resources
	deployer.Failure = failureOf(n.err)
	deployer.Reached = n.isReached
	if n.outOfFocus != nil {
		deployer.OutOfFocus = true
		deployer.CRDGroups = n.outOfFocus.crdGroups
	}
	return true
}

func failureOf(err error) string {
	faults := diag.All(err)
	// That advice hides nothing.
	faults = slices.DeleteFunc(faults, func(each diag.Finding) bool { return each.Rule == ruleid.MissingKeyOption })
	if len(faults) == 0 {
		return ""
	}
	if len(faults) > 1 {
		return fmt.Sprintf("%s (and %d more)", secret.Mask(faults[0].Message), len(faults)-1)
	}
	return secret.Mask(faults[0].Message)
}

// asksForAPIs reports whether an Application's charts give other objects on a cluster that has commonAPIs too.
func (r *reader) asksForAPIs(ctx context.Context, n *node) bool {
	if len(n.output.Charts) == 0 || r.isOnlyFollowed(n) {
		return false
	}
	apis := append(r.addedAPIs(n), commonAPIs()...)
	j := &job{reader: r, application: n, cluster: r.capabilities(apis)}
	j.run(ctx)
	isSame := func(a, b model.Resource) bool { return a.Digest == b.Digest }
	return !slices.EqualFunc(n.output.Resources, j.output.Resources, isSame)
}
