package rules

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/internal/kube"
)

// This file holds the part of pod-admission that sizes pods, and applies LimitRanges.

// resourcePolicy is what a namespace demands of the requests and limits of its pods.
type resourcePolicy struct {
	quotas []quota
	ranges []limitRange
}

// limitRange is one entry of a LimitRange.
type limitRange struct {
	item deployment.Item
	corev1.LimitRangeItem
}

// resourcePolicies returns the policies by namespace.
func (p clusterPass) resourcePolicies() map[string]resourcePolicy {
	policies := map[string]resourcePolicy{}
	for item := range p.Deployed() {
		if item.APIVersion != "v1" || item.Kind != "ResourceQuota" && item.Kind != "LimitRange" {
			continue
		}
		typed, isValid := decodeAs[struct {
			Spec struct {
				corev1.ResourceQuotaSpec
				corev1.LimitRangeSpec
			} `json:"spec"`
		}](item.Object)
		if !isValid {
			continue
		}
		policy := policies[item.LiveNamespace()]
		if spec := typed.Spec; spec.Hard != nil {
			policy.quotas = append(policy.quotas, quota{item, spec.ResourceQuotaSpec, corev1.ResourceList{}})
		}
		for _, entry := range typed.Spec.Limits {
			policy.ranges = append(policy.ranges, limitRange{item, entry})
		}
		policies[item.LiveNamespace()] = policy
	}
	return policies
}

// sizedContainer is a container with the requests and limits that it has once it is admitted.
type sizedContainer struct {
	podContainer
	requests, limits corev1.ResourceList
}

// side returns "requests" or "limits".
func (c sizedContainer) side(name string) corev1.ResourceList {
	if name == "limits" {
		return c.limits
	}
	return c.requests
}

// size applies the defaults of the API server, and then those of the LimitRanges.
func (r resourcePolicy) size(pod *kube.PodTemplate) []sizedContainer {
	var sized []sizedContainer
	for _, container := range containersOf(pod) {
		limits := []corev1.ResourceList{container.Resources.Limits}
		requests := []corev1.ResourceList{container.Resources.Requests, container.Resources.Limits}
		for _, each := range r.ranges {
			if each.Type == corev1.LimitTypeContainer {
				limits = append(limits, each.Default, each.Max)
				requests = append(requests, each.DefaultRequest, each.Default, each.Max, each.Min)
			}
		}
		sized = append(sized, sizedContainer{container, firstOfEach(requests), firstOfEach(limits)})
	}
	return sized
}

// firstOfEach takes each resource from the first list that has it.
func firstOfEach(lists []corev1.ResourceList) corev1.ResourceList {
	merged := corev1.ResourceList{}
	for _, list := range slices.Backward(lists) {
		maps.Copy(merged, list)
	}
	return merged
}

// podTotal returns what a pod needs of one resource: the sum of its containers, or more while one initializes.
func podTotal(containers []sizedContainer, side string, name corev1.ResourceName) resource.Quantity {
	var sum, largestInit resource.Quantity
	for _, container := range containers {
		amount := container.side(side)[name]
		if !container.isInit {
			sum.Add(amount)
		} else if amount.Cmp(largestInit) > 0 {
			largestInit = amount
		}
	}
	if largestInit.Cmp(sum) > 0 {
		return largestInit
	}
	return sum
}

// checkResources reports the first refusal of each pod template.
func checkResources(p clusterPass, item deployment.Item, policy resourcePolicy) {
	for _, pod := range p.podsOf(item) {
		if pod.Partial || pod.Spec.Resources != nil {
			continue
		}
		containers := policy.size(pod)
		var found []finding
		for _, each := range policy.ranges {
			found = append(found, each.refusals(item, containers)...)
		}
		for _, each := range policy.quotas {
			if each.counts(pod, containers) {
				found = append(found, each.omissions(item, containers)...)
				found = append(found, each.charge(item, containers, p.podsAtOnce(item))...)
			}
		}
		if len(found) > 0 && !p.mayGetResources(item) {
			p.report(item, found[0])
		}
	}
}

func (r limitRange) refusals(item deployment.Item, containers []sizedContainer) []finding {
	var found []finding
	refuse := func(container sizedContainer, side string, name corev1.ResourceName, reason string) {
		found = append(found, finding{
			path:    container.field("resources", side, string(name)),
			message: sayf("%s refuses the pods of %s: %s", r.item, item, reason),
			hint:    fmt.Sprintf("set resources.%s.%s to fit, or change the LimitRange", side, name),
			notes:   noteAt(r.item, "the limits", "spec", "limits"),
		})
	}
	if r.Type == corev1.LimitTypePod && len(containers) > 0 {
		for _, name := range slices.Sorted(maps.Keys(r.Max)) {
			total := podTotal(containers, "limits", name)
			most := r.Max[name]
			if total.Cmp(most) > 0 {
				reason := fmt.Sprintf("their %s limits total %s, above its maximum of %s", name, &total, &most)
				refuse(containers[0], "limits", name, reason)
			}
		}
	}
	if r.Type == corev1.LimitTypeContainer {
		for _, container := range containers {
			for _, name := range slices.Sorted(maps.Keys(container.requests)) {
				if side, reason := r.misfit(container, name); reason != "" {
					refuse(container, side, name, "container "+container.Name+" "+reason)
				}
			}
		}
	}
	return found
}

// misfit says how a container's amount of a resource is out of range, and on which side to mend it.
func (r limitRange) misfit(container sizedContainer, name corev1.ResourceName) (side, reason string) {
	request := container.requests[name]
	limit, hasLimit := container.limits[name]
	_, statesLimit := container.Resources.Limits[name]
	least, hasLeast := r.Min[name]
	most, hasMost := r.Max[name]
	ratio, hasRatio := r.MaxLimitRequestRatio[name]
	switch {
	case hasLeast && request.Cmp(least) < 0:
		return "requests", fmt.Sprintf("requests %s of %s, below its minimum of %s", &request, name, &least)
	case hasMost && limit.Cmp(most) > 0:
		return "limits", fmt.Sprintf("has a %s limit of %s, above its maximum of %s", name, &limit, &most)
	case hasLimit && !statesLimit && request.Cmp(limit) > 0:
		return "limits", fmt.Sprintf("requests %s of %s, above the default limit of %s", &request, name, &limit)
	case hasRatio && float64(limit.MilliValue())/float64(request.MilliValue())*1000 > float64(ratio.MilliValue()):
		return "limits", fmt.Sprintf("has a %s limit of more than %s times its request", name, &ratio)
	}
	return "", ""
}
