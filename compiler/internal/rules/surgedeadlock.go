package rules

import (
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/garboard/garboard/compiler/internal/reference"
	"github.com/garboard/garboard/compiler/model"
)

// checkSurge is the part of sync-deadlock that finds a rolling update whose new pod needs the old one's volume.
func checkSurge(p clusterPass, entry *reference.Entry) {
	if entry.Kind != "Deployment" || entry.Group() != appsv1.GroupName {
		return
	}
	claims := p.references().ExclusiveClaims(entry)
	var decoded appsv1.Deployment
	if claims == nil || runtime.DefaultUnstructuredConverter.FromUnstructured(entry.Body(), &decoded) != nil {
		return
	}
	if !startsBeforeStopping(decoded.Spec) {
		return
	}
	pod := decoded.Spec.Template.Spec
	mayKeepItsNode := pod.NodeName != "" || pod.NodeSelector["kubernetes.io/hostname"] != "" || pod.Affinity != nil
	for _, each := range claims {
		limit := "only one pod can use"
		if each.PerNode {
			if mayKeepItsNode {
				continue
			}
			limit = "no other node can attach"
		}
		p.report(entry.Item, finding{
			path: model.Path{"spec", "strategy"},
			message: sayf("an update of %s stops the old pod only once the new one runs, but %s %s",
				entry.Item, limit, each.Claim.Item),
			hint:  "stop the old pod first, with  strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}",
			notes: noteOn(each.Claim, each.Claim.String(), "spec", "accessModes"),
		})
		return
	}
}

// startsBeforeStopping reports whether a Deployment's update may take none of its pods away.
func startsBeforeStopping(spec appsv1.DeploymentSpec) bool {
	replicas := int(ptr.Deref(spec.Replicas, 1))
	if replicas == 0 || spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType {
		return false
	}
	update := ptr.Deref(spec.Strategy.RollingUpdate, appsv1.RollingUpdateDeployment{})
	scaled := func(value *intstr.IntOrString, roundUp bool) int {
		value = intstr.ValueOrDefault(value, intstr.FromString("25%"))
		count, _ := intstr.GetScaledValueFromIntOrPercent(value, replicas, roundUp)
		return count
	}
	return scaled(update.MaxUnavailable, false) == 0 && scaled(update.MaxSurge, true) > 0
}
