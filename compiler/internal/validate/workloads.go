package validate

import (
	"math"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func checkDeployment(p place, spec *appsv1.DeploymentSpec) {
	checkController(p, spec.Selector, &spec.Template)
	atLeast(p.at("replicas"), spec.Replicas, 0)
	atLeast(p.at("minReadySeconds"), &spec.MinReadySeconds, 0)
	atLeast(p.at("revisionHistoryLimit"), spec.RevisionHistoryLimit, 0)
	if deadline := spec.ProgressDeadlineSeconds; deadline != nil && *deadline <= spec.MinReadySeconds {
		p.at("progressDeadlineSeconds").fail("must be greater than minReadySeconds, which is %d", spec.MinReadySeconds)
	} else if deadline == nil && spec.MinReadySeconds >= 600 {
		p.at("minReadySeconds").fail("must be less than progressDeadlineSeconds, which is 600 by default")
	}
	defaultOr(p.at("strategy", "type"), spec.Strategy.Type, "RollingUpdate", "Recreate")
	if rolling, at := spec.Strategy.RollingUpdate, p.at("strategy", "rollingUpdate"); rolling != nil {
		at.forbid(spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType, "when the type is Recreate")
		noSurge := at.at("maxSurge").amount(rolling.MaxSurge, math.MaxInt)
		if at.at("maxUnavailable").amount(rolling.MaxUnavailable, 100) && noSurge {
			at.at("maxUnavailable").fail("cannot be 0 when maxSurge is 0")
		}
	}
}

func checkDaemonSet(p place, spec *appsv1.DaemonSetSpec) {
	checkController(p, spec.Selector, &spec.Template)
	atLeast(p.at("minReadySeconds"), &spec.MinReadySeconds, 0)
	atLeast(p.at("revisionHistoryLimit"), spec.RevisionHistoryLimit, 0)
	defaultOr(p.at("updateStrategy", "type"), spec.UpdateStrategy.Type, "RollingUpdate", "OnDelete")
	rolling, at := spec.UpdateStrategy.RollingUpdate, p.at("updateStrategy", "rollingUpdate")
	if rolling == nil || spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
		return
	}
	noneUnavailable := at.at("maxUnavailable").amount(rolling.MaxUnavailable, 100)
	noSurge := at.at("maxSurge").amount(rolling.MaxSurge, 100) || rolling.MaxSurge == nil
	if noneUnavailable == noSurge {
		at.fail("exactly one of maxSurge (0 by default) and maxUnavailable (1 by default) must be 0")
	}
}

func checkStatefulSet(p place, spec *appsv1.StatefulSetSpec) {
	checkOwnership(p, spec.Selector, &spec.Template)
	atLeast(p.at("replicas"), spec.Replicas, 0)
	atLeast(p.at("minReadySeconds"), &spec.MinReadySeconds, 0)
	defaultOr(p.at("podManagementPolicy"), spec.PodManagementPolicy, "OrderedReady", "Parallel")
	strategy := p.at("updateStrategy")
	if p.version.Before(37) {
		defaultOr(strategy.at("type"), spec.UpdateStrategy.Type, "RollingUpdate", "OnDelete")
	} else {
		defaultOr(strategy.at("type"), spec.UpdateStrategy.Type, "RollingUpdate", "OnDelete", "Recreate")
	}
	if rolling := spec.UpdateStrategy.RollingUpdate; rolling != nil {
		strategy.at("rollingUpdate").forbid(spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType, "when the type is OnDelete")
		atLeast(strategy.at("rollingUpdate", "partition"), rolling.Partition, 0)
	}
	if retention, at := spec.PersistentVolumeClaimRetentionPolicy, p.at("persistentVolumeClaimRetentionPolicy"); retention != nil {
		defaultOr(at.at("whenDeleted"), retention.WhenDeleted, "Retain", "Delete")
		defaultOr(at.at("whenScaled"), retention.WhenScaled, "Retain", "Delete")
	}
	checkTemplateMetadata(p.at("template"), &spec.Template)
	// Older servers store any pod spec here, and refuse only the pods.
	if p.version.Before(34) {
		return
	}
	p.at("serviceName").optional(dnsLabel, spec.ServiceName)
	template := spec.Template
	template.Spec.Hostname, template.Spec.Subdomain = "", ""
	var claims []string
	for i, claim := range spec.VolumeClaimTemplates {
		checkClaim(p.item("volumeClaimTemplates", i).at("spec"), &claim.Spec)
		claims = append(claims, claim.Name)
	}
	checkPodSpec(p.at("template", "spec"), &template.Spec, claims...)
}

func checkReplicationController(p place, spec *corev1.ReplicationControllerSpec) {
	atLeast(p.at("replicas"), spec.Replicas, 0)
	if !p.at("template").require(spec.Template != nil) {
		return
	}
	selector := &metav1.LabelSelector{MatchLabels: spec.Selector}
	if len(spec.Selector) == 0 {
		selector.MatchLabels = spec.Template.Labels
	}
	p.at("selector").require(len(selector.MatchLabels) > 0)
	checkLabels(p.at("selector"), spec.Selector)
	checkSelected(p, selector, spec.Template)
	checkPodTemplate(p.at("template"), spec.Template)
}

func checkController(p place, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) {
	checkOwnership(p, selector, template)
	checkPodTemplate(p.at("template"), template)
}

// checkOwnership checks that a controller of long-running pods selects those that it makes.
func checkOwnership(p place, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) {
	checkSelector(p.at("selector"), selector)
	if p.at("selector").require(selector != nil && len(selector.MatchLabels)+len(selector.MatchExpressions) > 0) {
		checkSelected(p, selector, template)
	}
	pod := p.at("template", "spec")
	defaultOr(pod.at("restartPolicy"), template.Spec.RestartPolicy, "Always")
	pod.at("activeDeadlineSeconds").forbid(template.Spec.ActiveDeadlineSeconds != nil, "for pods that are meant to keep running")
}

func checkSelected(p place, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) {
	if !selects(selector, template.Labels) {
		p.at("template", "metadata", "labels").failWithHint("give the template every label of the selector", "do not match %s", p.at("selector").path)
	}
}
