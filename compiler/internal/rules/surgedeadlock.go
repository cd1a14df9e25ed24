package rules

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/garboard/garboard/compiler/internal/reference"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
)

// checkSurge is the part of sync-deadlock that finds a rolling update whose new pod needs the old one's volume.
func checkSurge(p clusterPass, entry *reference.Entry) {
	isRollout := entry.Kind == "Rollout" && entry.Group() == argo.Group
	if !isRollout && (entry.Kind != "Deployment" || entry.Group() != appsv1.GroupName) {
		return
	}
	claims := p.references().ExclusiveClaims(entry)
	if claims == nil {
		return
	}
	decoded, isValid := decodeAs[struct {
		Spec updatedSpec `json:"spec"`
	}](entry.Object)
	if !isValid || !startsBeforeStopping(decoded.Spec) {
		return
	}
	strategy := "rollingUpdate"
	if isRollout {
		strategy = "canary"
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
			hint:  "stop the old pod first, with  strategy: {" + strategy + ": {maxSurge: 0, maxUnavailable: 1}}",
			notes: noteOn(each.Claim, each.Claim.String(), "spec", "accessModes"),
		})
		return
	}
}

// updatedSpec is what the specs of a Deployment and a Rollout say about updates.
type updatedSpec struct {
	Replicas *int32                 `json:"replicas"`
	Template corev1.PodTemplateSpec `json:"template"`
	Strategy struct {
		appsv1.DeploymentStrategy
		Canary    *appsv1.RollingUpdateDeployment `json:"canary"`
		BlueGreen *struct{}                       `json:"blueGreen"`
	} `json:"strategy"`
}

// startsBeforeStopping reports whether an update may take none of its pods away.
func startsBeforeStopping(spec updatedSpec) bool {
	replicas := int(ptr.Deref(spec.Replicas, 1))
	if replicas == 0 || spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType {
		return false
	}
	if spec.Strategy.BlueGreen != nil {
		return true
	}
	update := ptr.Deref(cmp.Or(spec.Strategy.RollingUpdate, spec.Strategy.Canary), appsv1.RollingUpdateDeployment{})
	scaled := func(value *intstr.IntOrString, roundUp bool) int {
		value = intstr.ValueOrDefault(value, intstr.FromString("25%"))
		count, _ := intstr.GetScaledValueFromIntOrPercent(value, replicas, roundUp)
		return count
	}
	return scaled(update.MaxUnavailable, false) == 0 && scaled(update.MaxSurge, true) > 0
}
