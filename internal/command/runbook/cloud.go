package runbook

import (
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/shell"
)

// balancerKinds are in the order of deletion. A Gateway creates a Service, so it goes first.
func balancerKinds() []string {
	return []string{"gateway.gateway.networking.k8s.io", "ingress.networking.k8s.io", "service"}
}

// karpenterKinds are in the order of deletion.
// A pool would replace its deleted nodes, and a class cannot be deleted while a node uses it.
func karpenterKinds() []string {
	return []string{"nodepool.karpenter.sh", "nodeclaim.karpenter.sh", "ec2nodeclass.karpenter.k8s.aws"}
}

func (i inventory) removedObjects() []*model.Object {
	var objects []*model.Object
	for _, addon := range i.addons {
		objects = append(objects, addon.objects...)
	}
	return objects
}

// losesKarpenter reports whether the fleet runs Karpenter or its pools here, and keeps none of that.
func (i inventory) losesKarpenter() bool {
	isPart := func(object *model.Object) bool {
		isPoolCRD := kindOf(object) == crdKind && object.Name == "nodepools.karpenter.sh"
		return isPoolCRD || isKind(karpenterKinds()...)(object)
	}
	stays := slices.ContainsFunc(i.kept, func(each keptObject) bool {
		return isPart(each.Object) && (kindOf(each.Object) != crdKind || each.reason == orphanReason)
	})
	return !stays && slices.ContainsFunc(i.addons, func(addon removedAddon) bool {
		return slices.ContainsFunc(objectsOf(addon.Application), isPart)
	})
}

func (p *planner) describeCloud(inv inventory) {
	if inv.probes() == nil {
		return
	}
	p.describe("  On %s, whoever made them, unless they are marked to be kept:", inv.cluster.Name)
	p.describe("    every Ingress, Gateway and LoadBalancer Service")
	if inv.losesKarpenter() {
		p.describe("    every node, node pool and node class of Karpenter")
	}
	for _, object := range inv.removedObjects() {
		for _, prefix := range claimPrefixes(object) {
			p.describe("    every claim named %s/%s<number>", object.Namespace, prefix)
		}
	}
}

// releaseCloud deletes what owns a load balancer, a disk or a node, while the controllers that free them still run.
func (p *planner) releaseCloud(inv inventory) {
	if inv.probes() == nil {
		return
	}
	p.comment("These steps reach beyond the fleet's objects, so they run only where an addon is still deployed.")
	p.code("if %s; then", p.anyExists(inv.cluster.Name, inv.probes()))
	p.indented(func() { p.sweepCloud(inv) })
	p.code("fi")
}

// anyExists returns a shell condition.
func (p *planner) anyExists(cluster string, objects []*model.Object) string {
	var checks []string
	for _, object := range objects {
		arguments := shell.Join(object.Namespace, kindOf(object), object.Name)
		checks = append(checks, "exists "+contextOf(cluster)+" "+arguments)
	}
	return strings.Join(checks, " ||\n"+strings.Repeat("\t", p.depth+1))
}

// probes returns objects whose presence shows that a context leads to this cluster.
func (i inventory) probes() []*model.Object { return probesOf(i.removedObjects()) }

// probesOf returns the workloads and the claims among objects or, if there is no workload, all but the hooks.
func probesOf(objects []*model.Object) []*model.Object {
	_, lasting := split(objects, argo.IsHook)
	workloads := lists.Filter(lasting, isKind("daemonset.apps", "deployment.apps", statefulSetKind))
	if len(workloads) > 0 {
		return append(workloads, lists.Filter(lasting, isKind(claimKind))...)
	}
	return lasting
}

func (p *planner) sweepCloud(inv inventory) {
	name := inv.cluster.Name
	context := contextOf(name)

	p.step("%s: load balancers, which would block the deletion of the network", name)
	for _, kind := range balancerKinds() {
		spared := []string{kind}
		for _, each := range inv.kept {
			if kindOf(each.Object) == kind {
				spared = append(spared, each.Namespace+"/"+each.Name)
			}
		}
		p.call("sweep", context, spared...)
	}

	users := claimUsers(inv.removedObjects())
	claims := lists.Filter(inv.removedObjects(), isKind(claimKind))
	if len(users)+len(claims) > 0 {
		p.step("%s: claims, after the workloads that mount them", name)
		p.remove(name, users)
		p.remove(name, claims)
		for _, object := range users {
			for _, prefix := range claimPrefixes(object) {
				p.call("unclaim", context, object.Namespace, prefix)
			}
		}
	}

	if inv.losesKarpenter() {
		p.step("%s: Karpenter's nodes", name)
		for _, kind := range karpenterKinds() {
			p.call("sweep", context, kind)
		}
	}
}
