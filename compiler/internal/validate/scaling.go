package validate

import (
	"strings"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	policyv1 "k8s.io/api/policy/v1"
)

func checkDisruptionBudget(p place, spec *policyv1.PodDisruptionBudgetSpec) {
	p.at("maxUnavailable").forbid(spec.MinAvailable != nil && spec.MaxUnavailable != nil, "together with minAvailable")
	p.at("minAvailable").amount(spec.MinAvailable, 100)
	p.at("maxUnavailable").amount(spec.MaxUnavailable, 100)
	checkSelector(p.at("selector"), spec.Selector)
	unsetOr(p.at("unhealthyPodEvictionPolicy"), spec.UnhealthyPodEvictionPolicy, "IfHealthyBudget", "AlwaysAllow")
}

func checkAutoscalerV1(p place, spec *autoscalingv1.HorizontalPodAutoscalerSpec) {
	checkScaleTarget(p.at("scaleTargetRef"), autoscalingv2.CrossVersionObjectReference(spec.ScaleTargetRef))
	checkReplicaRange(p, spec.MinReplicas, spec.MaxReplicas)
	atLeast(p.at("targetCPUUtilizationPercentage"), spec.TargetCPUUtilizationPercentage, 1)
}

func checkAutoscaler(p place, spec *autoscalingv2.HorizontalPodAutoscalerSpec) {
	checkScaleTarget(p.at("scaleTargetRef"), spec.ScaleTargetRef)
	if target := spec.ScaleTargetRef; p.version.Minor >= 34 && target.Kind != "ReplicationController" && !strings.Contains(target.APIVersion, "/") {
		p.at("scaleTargetRef", "apiVersion").fail(`must name a group, as in "apps/v1"`)
	}
	checkReplicaRange(p, spec.MinReplicas, spec.MaxReplicas)
	for i, metric := range spec.Metrics {
		checkMetric(p.item("metrics", i), metric)
	}
	if spec.Behavior != nil {
		checkScalingRules(p.at("behavior", "scaleUp"), spec.Behavior.ScaleUp)
		checkScalingRules(p.at("behavior", "scaleDown"), spec.Behavior.ScaleDown)
	}
}

func checkScaleTarget(p place, target autoscalingv2.CrossVersionObjectReference) {
	p.at("kind").required(pathSegment, target.Kind)
	p.at("name").required(pathSegment, target.Name)
}

func checkReplicaRange(p place, minimum *int32, maximum int32) {
	// A minimum of 0 depends on a feature gate.
	atLeast(p.at("minReplicas"), minimum, 0)
	atLeast(p.at("maxReplicas"), &maximum, 1)
	if minimum != nil && maximum > 0 && *minimum > maximum {
		p.at("maxReplicas").fail("must be at least minReplicas, which is %d", *minimum)
	}
}

func checkMetric(p place, metric autoscalingv2.MetricSpec) {
	oneOf(p.at("type"), metric.Type, "Resource", "ContainerResource", "Pods", "Object", "External")
	p.atMostOne(metric)
	var target autoscalingv2.MetricTarget
	switch {
	case metric.Resource != nil:
		p, target = p.at("resource"), metric.Resource.Target
		p.at("name").require(metric.Resource.Name != "")
	case metric.ContainerResource != nil:
		p, target = p.at("containerResource"), metric.ContainerResource.Target
		p.at("name").require(metric.ContainerResource.Name != "")
		p.at("container").required(dnsLabel, metric.ContainerResource.Container)
	case metric.Pods != nil:
		p, target = p.at("pods"), metric.Pods.Target
		p.at("metric", "name").required(pathSegment, metric.Pods.Metric.Name)
	case metric.Object != nil:
		p, target = p.at("object"), metric.Object.Target
		p.at("metric", "name").required(pathSegment, metric.Object.Metric.Name)
		checkScaleTarget(p.at("describedObject"), metric.Object.DescribedObject)
	case metric.External != nil:
		p, target = p.at("external"), metric.External.Target
		p.at("metric", "name").required(pathSegment, metric.External.Metric.Name)
	default:
		p.exactlyOne(metric)
		return
	}
	if source := p.path[len(p.path)-1]; !strings.EqualFold(source, string(metric.Type)) {
		p.fail("does not go with the metric's type")
	}
	p = p.at("target")
	oneOf(p.at("type"), target.Type, "Utilization", "Value", "AverageValue")
	atLeast(p.at("averageUtilization"), target.AverageUtilization, 1)
	if target.Value == nil && target.AverageValue == nil && target.AverageUtilization == nil {
		p.exactlyOne(target)
	}
}

func checkScalingRules(p place, rules *autoscalingv2.HPAScalingRules) {
	if rules == nil {
		return
	}
	between(p.at("stabilizationWindowSeconds"), rules.StabilizationWindowSeconds, 0, 3600)
	unsetOr(p.at("selectPolicy"), rules.SelectPolicy, "Max", "Min", "Disabled")
	p.at("policies").require(rules.Policies == nil || len(rules.Policies) > 0)
	for i, policy := range rules.Policies {
		at := p.item("policies", i)
		oneOf(at.at("type"), policy.Type, "Pods", "Percent")
		atLeast(at.at("value"), &policy.Value, 1)
		between(at.at("periodSeconds"), &policy.PeriodSeconds, 1, 1800)
	}
}
