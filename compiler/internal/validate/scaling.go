package validate

import (
	"strings"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	policyv1 "k8s.io/api/policy/v1"
)

func checkDisruptionBudget(p place, spec *policyv1.PodDisruptionBudgetSpec) {
	setsBoth := spec.MinAvailable != nil && spec.MaxUnavailable != nil
	p.child("maxUnavailable").forbid(setsBoth, "together with minAvailable")
	p.child("minAvailable").countOrPercent(spec.MinAvailable, 100)
	p.child("maxUnavailable").countOrPercent(spec.MaxUnavailable, 100)
	checkSelector(p.child("selector"), spec.Selector)
	unsetOr(p.child("unhealthyPodEvictionPolicy"), spec.UnhealthyPodEvictionPolicy, "IfHealthyBudget", "AlwaysAllow")
}

func checkAutoscalerV1(p place, spec *autoscalingv1.HorizontalPodAutoscalerSpec) {
	checkScaleTarget(p.child("scaleTargetRef"), autoscalingv2.CrossVersionObjectReference(spec.ScaleTargetRef))
	checkReplicaRange(p, spec.MinReplicas, spec.MaxReplicas)
	atLeast(p.child("targetCPUUtilizationPercentage"), spec.TargetCPUUtilizationPercentage, 1)
}

func checkAutoscaler(p place, spec *autoscalingv2.HorizontalPodAutoscalerSpec) {
	checkScaleTarget(p.child("scaleTargetRef"), spec.ScaleTargetRef)
	target := spec.ScaleTargetRef
	needsGroup := p.version.Reached(34) && target.Kind != "ReplicationController"
	if needsGroup && !strings.Contains(target.APIVersion, "/") {
		p.child("scaleTargetRef", "apiVersion").fail(`must name a group, as in "apps/v1"`)
	}
	checkReplicaRange(p, spec.MinReplicas, spec.MaxReplicas)
	for i, metric := range spec.Metrics {
		checkMetric(p.item("metrics", i), metric)
	}
	if spec.Behavior != nil {
		checkScalingRules(p.child("behavior", "scaleUp"), spec.Behavior.ScaleUp)
		checkScalingRules(p.child("behavior", "scaleDown"), spec.Behavior.ScaleDown)
	}
}

func checkScaleTarget(p place, target autoscalingv2.CrossVersionObjectReference) {
	p.child("kind").required(pathSegment, target.Kind)
	p.child("name").required(pathSegment, target.Name)
}

func checkReplicaRange(p place, minimum *int32, maximum int32) {
	// A minimum of 0 depends on a feature gate.
	atLeast(p.child("minReplicas"), minimum, 0)
	atLeast(p.child("maxReplicas"), &maximum, 1)
	if minimum != nil && maximum > 0 && *minimum > maximum {
		p.child("maxReplicas").fail("must be at least minReplicas, which is %d", *minimum)
	}
}

func checkMetric(p place, metric autoscalingv2.MetricSpec) {
	oneOf(p.child("type"), metric.Type, "Resource", "ContainerResource", "Pods", "Object", "External")
	p.atMostOne(metric)

	switch {
	case metric.Resource != nil:
		p.child("resource", "name").require(metric.Resource.Name != "")
		checkMetricSource(p, "resource", metric.Type, metric.Resource.Target)
	case metric.ContainerResource != nil:
		p.child("containerResource", "name").require(metric.ContainerResource.Name != "")
		p.child("containerResource", "container").required(dnsLabel, metric.ContainerResource.Container)
		checkMetricSource(p, "containerResource", metric.Type, metric.ContainerResource.Target)
	case metric.Pods != nil:
		p.child("pods", "metric", "name").required(pathSegment, metric.Pods.Metric.Name)
		checkMetricSource(p, "pods", metric.Type, metric.Pods.Target)
	case metric.Object != nil:
		p.child("object", "metric", "name").required(pathSegment, metric.Object.Metric.Name)
		checkScaleTarget(p.child("object", "describedObject"), metric.Object.DescribedObject)
		checkMetricSource(p, "object", metric.Type, metric.Object.Target)
	case metric.External != nil:
		p.child("external", "metric", "name").required(pathSegment, metric.External.Metric.Name)
		checkMetricSource(p, "external", metric.Type, metric.External.Target)
	default:
		p.exactlyOne(metric)
	}
}

// checkMetricSource checks what the sources of a metric have in common. source is the field that is set.
func checkMetricSource(p place, source string, kind autoscalingv2.MetricSourceType, target autoscalingv2.MetricTarget) {
	if !strings.EqualFold(source, string(kind)) {
		p.child(source).fail("does not go with the metric's type")
	}
	p = p.child(source, "target")
	oneOf(p.child("type"), target.Type, "Utilization", "Value", "AverageValue")
	atLeast(p.child("averageUtilization"), target.AverageUtilization, 1)
	if target.Value == nil && target.AverageValue == nil && target.AverageUtilization == nil {
		p.exactlyOne(target)
	}
}

func checkScalingRules(p place, rules *autoscalingv2.HPAScalingRules) {
	if rules == nil {
		return
	}
	between(p.child("stabilizationWindowSeconds"), rules.StabilizationWindowSeconds, 0, 3600)
	unsetOr(p.child("selectPolicy"), rules.SelectPolicy, "Max", "Min", "Disabled")
	p.child("policies").require(rules.Policies == nil || len(rules.Policies) > 0)
	for i, policy := range rules.Policies {
		at := p.item("policies", i)
		oneOf(at.child("type"), policy.Type, "Pods", "Percent")
		atLeast(at.child("value"), &policy.Value, 1)
		between(at.child("periodSeconds"), &policy.PeriodSeconds, 1, 1800)
	}
}
