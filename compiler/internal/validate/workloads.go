package validate

import (
	"math"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func checkDeployment(p place, spec *appsv1.DeploymentSpec) {
	checkController(p, spec.Selector, &spec.Template)
	atLeast(p.child("replicas"), spec.Replicas, 0)
	atLeast(p.child("minReadySeconds"), &spec.MinReadySeconds, 0)
	atLeast(p.child("revisionHistoryLimit"), spec.RevisionHistoryLimit, 0)
	if deadline := spec.ProgressDeadlineSeconds; deadline != nil && *deadline <= spec.MinReadySeconds {
		p.child("progressDeadlineSeconds").
			fail("must be greater than minReadySeconds, which is %d", spec.MinReadySeconds)
	} else if deadline == nil && spec.MinReadySeconds >= 600 {
		p.child("minReadySeconds").fail("must be less than progressDeadlineSeconds, which is 600 by default")
	}
	defaultOr(p.child("strategy", "type"), spec.Strategy.Type, "RollingUpdate", "Recreate")
	if rolling := spec.Strategy.RollingUpdate; rolling != nil {
		at := p.child("strategy", "rollingUpdate")
		at.forbid(spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType, "when the type is Recreate")
		noSurge := at.child("maxSurge").countOrPercent(rolling.MaxSurge, math.MaxInt)
		noneUnavailable := at.child("maxUnavailable").countOrPercent(rolling.MaxUnavailable, 100)
		if noneUnavailable && noSurge {
			at.child("maxUnavailable").fail("cannot be 0 when maxSurge is 0")
		}
	}
}

func checkDaemonSet(p place, spec *appsv1.DaemonSetSpec) {
	checkController(p, spec.Selector, &spec.Template)
	atLeast(p.child("minReadySeconds"), &spec.MinReadySeconds, 0)
	atLeast(p.child("revisionHistoryLimit"), spec.RevisionHistoryLimit, 0)
	defaultOr(p.child("updateStrategy", "type"), spec.UpdateStrategy.Type, "RollingUpdate", "OnDelete")
	rolling := spec.UpdateStrategy.RollingUpdate
	if rolling == nil || spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
		return
	}
	at := p.child("updateStrategy", "rollingUpdate")
	noneUnavailable := at.child("maxUnavailable").countOrPercent(rolling.MaxUnavailable, 100)
	noSurge := at.child("maxSurge").countOrPercent(rolling.MaxSurge, 100) || rolling.MaxSurge == nil
	if noneUnavailable == noSurge {
		at.fail("exactly one of maxSurge (0 by default) and maxUnavailable (1 by default) must be 0")
	}
}

func checkStatefulSet(p place, spec *appsv1.StatefulSetSpec) {
	checkOwnership(p, spec.Selector, &spec.Template)
	atLeast(p.child("replicas"), spec.Replicas, 0)
	atLeast(p.child("minReadySeconds"), &spec.MinReadySeconds, 0)
	defaultOr(p.child("podManagementPolicy"), spec.PodManagementPolicy, "OrderedReady", "Parallel")
	strategy := p.child("updateStrategy")
	if p.version.Before(37) {
		defaultOr(strategy.child("type"), spec.UpdateStrategy.Type, "RollingUpdate", "OnDelete")
	} else {
		defaultOr(strategy.child("type"), spec.UpdateStrategy.Type, "RollingUpdate", "OnDelete", "Recreate")
	}
	if rolling := spec.UpdateStrategy.RollingUpdate; rolling != nil {
		isOnDelete := spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType
		strategy.child("rollingUpdate").forbid(isOnDelete, "when the type is OnDelete")
		atLeast(strategy.child("rollingUpdate", "partition"), rolling.Partition, 0)
	}
	if retention := spec.PersistentVolumeClaimRetentionPolicy; retention != nil {
		at := p.child("persistentVolumeClaimRetentionPolicy")
		defaultOr(at.child("whenDeleted"), retention.WhenDeleted, "Retain", "Delete")
		defaultOr(at.child("whenScaled"), retention.WhenScaled, "Retain", "Delete")
	}
	checkTemplateMetadata(p.child("template"), &spec.Template)
	// Older servers store any pod spec here, and refuse only the pods.
	if p.version.Before(34) {
		return
	}
	p.child("serviceName").optional(dnsLabel, spec.ServiceName)
	template := spec.Template
	template.Spec.Hostname, template.Spec.Subdomain = "", ""
	var claims []string
	for i, claim := range spec.VolumeClaimTemplates {
		checkClaim(p.item("volumeClaimTemplates", i).child("spec"), &claim.Spec)
		claims = append(claims, claim.Name)
	}
	checkPodSpec(p.child("template", "spec"), &template.Spec, claims...)
}

func checkReplicationController(p place, spec *corev1.ReplicationControllerSpec) {
	atLeast(p.child("replicas"), spec.Replicas, 0)
	if !p.child("template").require(spec.Template != nil) {
		return
	}
	selector := &metav1.LabelSelector{MatchLabels: spec.Selector}
	if len(spec.Selector) == 0 {
		selector.MatchLabels = spec.Template.Labels
	}
	p.child("selector").require(len(selector.MatchLabels) > 0)
	checkLabels(p.child("selector"), spec.Selector)
	checkSelected(p, selector, spec.Template)
	checkPodTemplate(p.child("template"), spec.Template)
}

func checkController(p place, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) {
	checkOwnership(p, selector, template)
	checkPodTemplate(p.child("template"), template)
}

// checkOwnership checks that a controller of long-running pods selects those that it makes.
func checkOwnership(p place, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) {
	checkSelector(p.child("selector"), selector)
	if p.child("selector").require(selector != nil && len(selector.MatchLabels)+len(selector.MatchExpressions) > 0) {
		checkSelected(p, selector, template)
	}
	pod := p.child("template", "spec")
	defaultOr(pod.child("restartPolicy"), template.Spec.RestartPolicy, "Always")
	hasDeadline := template.Spec.ActiveDeadlineSeconds != nil
	pod.child("activeDeadlineSeconds").forbid(hasDeadline, "for pods that are meant to keep running")
}

func checkSelected(p place, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) {
	if !selects(selector, template.Labels) {
		const hint = "give the template every label of the selector"
		p.child("template", "metadata", "labels").failWithHint(hint, "do not match %s", p.child("selector").path)
	}
}
