package runbook

import (
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/shell"
)

// A Gateway makes a Service, so it goes first.
func balancerKinds() []string {
	return []string{"gateway.gateway.networking.k8s.io", "ingress.networking.k8s.io", "service"}
}

// A pool replaces its nodes, and a class cannot go while a node uses it.
func karpenterKinds() []string {
	return []string{"nodepool.karpenter.sh", "nodeclaim.karpenter.sh", "ec2nodeclass.karpenter.k8s.aws"}
}

func (i inventory) doomed() []*model.Object {
	var objects []*model.Object
	for _, addon := range i.addons {
		objects = append(objects, addon.objects...)
	}
	return objects
}

// losesKarpenter reports whether the fleet runs Karpenter or its pools here, and keeps none of that.
func (i inventory) losesKarpenter() bool {
	isPart := func(object *model.Object) bool {
		return isKind(karpenterKinds()...)(object) || kindOf(object) == crdKind && object.Name == "nodepools.karpenter.sh"
	}
	stays := slices.ContainsFunc(i.kept, func(each keptObject) bool {
		return isPart(each.Object) && (kindOf(each.Object) != crdKind || each.reason == orphanReason)
	})
	return !stays && slices.ContainsFunc(i.addons, func(addon doomedAddon) bool {
		return slices.ContainsFunc(objectsOf(addon.Application), isPart)
	})
}

func (p *planner) describeCloud(stock inventory) {
	if stock.witnesses() == nil {
		return
	}
	p.describe("  On %s, whoever made them, unless they are marked to be kept:", stock.cluster.Name)
	p.describe("    every Ingress, Gateway and LoadBalancer Service")
	if stock.losesKarpenter() {
		p.describe("    every node, node pool and node class of Karpenter")
	}
	for _, object := range stock.doomed() {
		for _, prefix := range claimPrefixes(object) {
			p.describe("    every claim named %s/%s<number>", object.Namespace, prefix)
		}
	}
}

// releaseCloud deletes what owns a load balancer, a disk or a node, while the controllers that free them still run.
func (p *planner) releaseCloud(stock inventory) {
	if stock.witnesses() == nil {
		return
	}
	p.comment("These steps reach beyond the fleet's objects, so they run only where an addon is still deployed.")
	p.code("if %s; then", p.anyExists(stock.cluster.Name, stock.witnesses()))
	p.indented(func() { p.sweepCloud(stock) })
	p.code("fi")
}

// anyExists returns a shell condition.
func (p *planner) anyExists(cluster string, objects []*model.Object) string {
	var checks []string
	for _, object := range objects {
		checks = append(checks, "exists "+contextOf(cluster)+" "+shell.Join(object.Namespace, kindOf(object), object.Name))
	}
	return strings.Join(checks, " ||\n"+strings.Repeat("\t", p.depth+1))
}

// witnesses returns objects whose presence shows that a context leads to this cluster.
func (i inventory) witnesses() []*model.Object { return witnessesOf(i.doomed()) }

// witnessesOf returns the workloads and the claims among objects or, if there is no workload, all but the hooks.
func witnessesOf(objects []*model.Object) []*model.Object {
	_, lasting := split(objects, argo.IsHook)
	if workloads := filter(lasting, isKind("daemonset.apps", "deployment.apps", statefulSetKind)); workloads != nil {
		return append(workloads, filter(lasting, isKind(claimKind))...)
	}
	return lasting
}

func (p *planner) sweepCloud(stock inventory) {
	name, context := stock.cluster.Name, contextOf(stock.cluster.Name)
	p.step("%s: load balancers, which would block the deletion of the network", name)
	for _, kind := range balancerKinds() {
		spared := []string{kind}
		for _, each := range stock.kept {
			if kindOf(each.Object) == kind {
				spared = append(spared, each.Namespace+"/"+each.Name)
			}
		}
		p.call("sweep", context, spared...)
	}
	doomed := stock.doomed()
	if users, claims := claimUsers(doomed), filter(doomed, isKind(claimKind)); len(users)+len(claims) > 0 {
		p.step("%s: claims, after the workloads that mount them", name)
		p.remove(name, users)
		p.remove(name, claims)
		for _, object := range users {
			for _, prefix := range claimPrefixes(object) {
				p.call("unclaim", context, object.Namespace, prefix)
			}
		}
	}
	if stock.losesKarpenter() {
		p.step("%s: Karpenter's nodes", name)
		for _, kind := range karpenterKinds() {
			p.call("sweep", context, kind)
		}
	}
}
