package rules

import (
	"slices"
	"strings"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/words"
)

var blocksDrain = rule{
	id:       ruleid.BlocksDrain,
	severity: model.Warning,
	summary:  "A PodDisruptionBudget that lets no pod be evicted",
	doc: "A node with such a pod cannot be drained, so upgrades and scale-downs of nodes hang. " +
		"The budget is compared with the replicas of the workloads that it selects, or their autoscaler's minimum. " +
		"Kubernetes also refuses to evict a pod that two budgets select.",
	cluster: checkBudgets,
}

// replicatedKinds keep as many pods running as spec.replicas says, or one.
var replicatedKinds = []string{
	"CloneSet", "Deployment", "DeploymentConfig", "ReplicaSet", "ReplicationController", "Rollout", "StatefulSet",
}

func checkBudgets(p clusterPass) {
	budgetOf := map[*model.Object]deployment.Item{}
	for _, item := range p.Items {
		if item.Kind != "PodDisruptionBudget" || item.Group() != "policy" || !item.IsTracked() {
			continue
		}
		budget, isValid := decodeAs[policyv1.PodDisruptionBudget](item.Object)
		selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
		if !isValid || err != nil {
			continue
		}
		workloads := p.workloadsOf(item.LiveNamespace(), selector)
		if f, isBlocking := p.checkBudget(item, budget.Spec, workloads); isBlocking {
			p.report(item, f)
		}
		for _, workload := range workloads {
			if other, isTaken := budgetOf[workload.Object]; isTaken && other.Name != item.Name {
				p.report(item, finding{
					path: model.Path{"spec", "selector"},
					message: sayf("%s and %s both select the pods of %s, "+
						"and Kubernetes evicts no pod that has two budgets", other, item, workload),
					hint:  "narrow one selector, or keep one budget",
					notes: noteAt(other, "the other budget", "spec", "selector"),
				})
				break
			}
			budgetOf[workload.Object] = item
		}
	}
}

// workloadsOf returns the objects with lasting pods that a selector matches, and that a drain evicts.
func (p clusterPass) workloadsOf(namespace string, selector labels.Selector) []deployment.Item {
	var workloads []deployment.Item
	isSelected := func(pod *kube.PodTemplate) bool { return selector.Matches(labels.Set(pod.Labels)) }
	for item := range p.Deployed() {
		if item.LiveNamespace() != namespace || !item.IsTracked() || strings.HasSuffix(item.Kind, "Job") {
			continue
		}
		if item.Kind != "DaemonSet" && slices.ContainsFunc(p.podsOf(item), isSelected) {
			workloads = append(workloads, item)
		}
	}
	return workloads
}

func (p clusterPass) checkBudget(
	item deployment.Item, spec policyv1.PodDisruptionBudgetSpec, workloads []deployment.Item,
) (finding, bool) {
	pods := 0
	var names []string
	qualifier := ""
	for _, workload := range workloads {
		count, autoscaler, isKnown := p.fewestReplicas(workload)
		if !isKnown || count == 0 && autoscaler != nil {
			return checkBudgetOfAnyCount(item, spec, workload)
		}
		pods += count
		names = append(names, workload.String())
		if autoscaler != nil {
			qualifier = " at the minimum of " + autoscaler.String()
		}
	}

	field, value := limitOf(spec)
	allowed, err := intstr.GetScaledValueFromIntOrPercent(value, pods, true)
	if spec.MaxUnavailable == nil {
		allowed = pods - allowed
	}
	if err != nil || pods == 0 || allowed > 0 {
		return finding{}, false
	}
	hint := "write  maxUnavailable: 1"
	if spec.MaxUnavailable == nil {
		hint += "  instead, or run more replicas"
	}
	return finding{
		path: model.Path{"spec", field},
		message: sayf("%s stops every drain: it has %s: %s, and %s has %s%s",
			item, field, value.String(), strings.Join(names, " with "), words.Count(pods, "pod"), qualifier),
		hint:  hint,
		notes: noteAt(workloads[0], workloads[0].String(), "spec", "replicas"),
	}, true
}

// checkBudgetOfAnyCount finds a budget that spares no pod, however many a workload runs.
func checkBudgetOfAnyCount(
	item deployment.Item, spec policyv1.PodDisruptionBudgetSpec, workload deployment.Item,
) (finding, bool) {
	field, value := limitOf(spec)
	text := value.String()
	isAll := spec.MaxUnavailable == nil && text == "100%"
	isNone := spec.MaxUnavailable != nil && (text == "0" || text == "0%")
	return finding{
		path:    model.Path{"spec", field},
		message: sayf("%s stops every drain: with %s: %s, no pod of %s may go", item, field, text, workload),
		hint:    "allow one, with  maxUnavailable: 1",
	}, isAll || isNone
}

// limitOf returns the field that a budget goes by. Its value is nil if the budget has neither.
func limitOf(spec policyv1.PodDisruptionBudgetSpec) (field string, value *intstr.IntOrString) {
	if spec.MaxUnavailable != nil {
		return "maxUnavailable", spec.MaxUnavailable
	}
	return "minAvailable", spec.MinAvailable
}

// fewestReplicas returns how few pods a workload runs, with the autoscaler that decides it, if one does.
func (p clusterPass) fewestReplicas(workload deployment.Item) (count int, by *model.Object, isKnown bool) {
	if !slices.Contains(replicatedKinds, workload.Kind) {
		return 0, nil, false
	}
	for item := range p.Deployed() {
		if item.LiveNamespace() != workload.LiveNamespace() {
			continue
		}
		autoscaler, isAutoscaler := kube.ReadAutoscaler(item.Object)
		if isAutoscaler && autoscaler.TargetKind.Kind == workload.Kind && autoscaler.TargetName == workload.Name {
			return int(autoscaler.Min), item.Object, true
		}
	}
	replicas, isStated := kube.Replicas(workload.Object)
	if !isStated {
		replicas = 1
	}
	// If Argo CD ignores the count, something outside the input sets it.
	ignored := p.Hub.Config.IgnoredIn(workload.Application.Object, workload.Object)
	return int(replicas), nil, !ignored.MayCover(model.Path{"spec", "replicas"})
}
