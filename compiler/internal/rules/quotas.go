package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
)

// This file holds the part of pod-admission that applies ResourceQuotas.

type quota struct {
	item deployment.Item
	corev1.ResourceQuotaSpec
	// used adds up the lasting pods that have been charged.
	used corev1.ResourceList
}

// counts reports whether a pod is sure to be within the quota's scopes.
func (q quota) counts(pod *kube.PodTemplate, containers []sizedContainer) bool {
	var scopes []corev1.ScopedResourceSelectorRequirement
	for _, name := range q.Scopes {
		scopes = append(scopes, corev1.ScopedResourceSelectorRequirement{ScopeName: name})
	}
	if q.ScopeSelector != nil {
		scopes = append(scopes, q.ScopeSelector.MatchExpressions...)
	}
	hasRequests := slices.ContainsFunc(containers, func(each sizedContainer) bool {
		return !each.requests.Cpu().IsZero() || !each.requests.Memory().IsZero()
	})
	return !slices.ContainsFunc(scopes, func(scope corev1.ScopedResourceSelectorRequirement) bool {
		isWithin := false
		switch scope.ScopeName {
		case corev1.ResourceQuotaScopeTerminating:
			isWithin = pod.Spec.ActiveDeadlineSeconds != nil
		case corev1.ResourceQuotaScopeNotTerminating:
			isWithin = pod.Spec.ActiveDeadlineSeconds == nil
		case corev1.ResourceQuotaScopeBestEffort:
			isWithin = !hasRequests
		case corev1.ResourceQuotaScopeNotBestEffort:
			isWithin = hasRequests
		case corev1.ResourceQuotaScopePriorityClass:
			isListed := slices.Contains(scope.Values, pod.Spec.PriorityClassName)
			isWithin = scope.Operator == corev1.ScopeSelectorOpIn && isListed
		}
		return !isWithin
	})
}

// omissions finds the containers that do not state what the quota counts.
func (q quota) omissions(item deployment.Item, containers []sizedContainer) []finding {
	var found []finding
	for _, key := range slices.Sorted(maps.Keys(q.Hard)) {
		side, name, isCounted := countedBy(key)
		if !isCounted || name != corev1.ResourceCPU && name != corev1.ResourceMemory {
			continue
		}
		for _, container := range containers {
			if _, isStated := container.side(side)[name]; !isStated {
				found = append(found, finding{
					path: container.field("resources"),
					message: sayf("%s counts %s, so it refuses the pods of %s: container %s states none",
						q.item, key, item, container.Name),
					hint: fmt.Sprintf("set resources.%s.%s, or give the namespace a LimitRange with a default",
						side, name),
					notes: noteAt(q.item, "the quota", "spec", "hard", string(key)),
				})
			}
		}
	}
	return found
}

// podCount is how many pods a workload runs at the least.
type podCount struct {
	pods int64
	// isLasting is set when they run beside those of every other lasting workload.
	isLasting bool
}

func (p clusterPass) podsAtOnce(workload deployment.Item) podCount {
	if count, _, isKnown := p.fewestReplicas(workload); isKnown {
		return podCount{int64(count), workload.IsTracked()}
	}
	return podCount{pods: 1}
}

// charge adds a workload's pods to what is used, and finds the amounts for which there is no room.
func (q quota) charge(item deployment.Item, containers []sizedContainer, count podCount) []finding {
	var found []finding
	for _, key := range slices.Sorted(maps.Keys(q.Hard)) {
		needed := *resource.NewQuantity(1, resource.DecimalSI)
		path := model.Path{"spec", "replicas"}
		if side, name, isCounted := countedBy(key); isCounted && len(containers) > 0 {
			needed = podTotal(containers, side, name).DeepCopy()
			path = containers[0].field("resources", side, string(name))
		} else if key != corev1.ResourcePods && key != "count/pods" {
			continue
		}
		needed.Mul(count.pods)
		total := needed.DeepCopy()
		if count.isLasting {
			total.Add(q.used[key])
		}
		hard := q.Hard[key]
		unit := "of " + string(key)
		if strings.HasSuffix(unit, "pods") {
			unit = "pods"
		}
		f := finding{
			path:  path,
			hint:  "ask for less, or raise the quota",
			notes: noteAt(q.item, "the quota", "spec", "hard", string(key)),
		}
		switch {
		case needed.Cmp(hard) > 0:
			f.message = sayf("%s alone needs %s %s, and %s allows the namespace %s",
				item, needed.String(), unit, q.item, hard.String())
			found = append(found, f)
		case total.Cmp(hard) > 0:
			f.message = sayf("%s and the other workloads need at least %s %s, and %s allows the namespace %s",
				item, total.String(), unit, q.item, hard.String())
			found = append(found, f)
		case count.isLasting:
			q.used[key] = total
		}
	}
	return found
}

// countedBy says which of a container's amounts a key of a quota adds up, if any.
func countedBy(key corev1.ResourceName) (side string, name corev1.ResourceName, isCounted bool) {
	if key == corev1.ResourceCPU || key == corev1.ResourceMemory || key == corev1.ResourceEphemeralStorage {
		return "requests", key, true
	}
	side, rest, _ := strings.Cut(string(key), ".")
	return side, corev1.ResourceName(rest), side == "requests" || side == "limits"
}
