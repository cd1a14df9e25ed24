package kube

import (
	"cmp"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// autoscalerKind says which fields of a kind's spec hold its target and its bounds.
type autoscalerKind struct {
	target, min, max       string
	defaultMin, defaultMax int64
}

// autoscalerKinds lists the kinds that set another object's replicas. To support another, add its line.
var autoscalerKinds = map[GroupKind]autoscalerKind{
	{"autoscaling", "HorizontalPodAutoscaler"}:  {"scaleTargetRef", "minReplicas", "maxReplicas", 1, 1},
	{"datadoghq.com", "WatermarkPodAutoscaler"}: {"scaleTargetRef", "minReplicas", "maxReplicas", 1, 1},
	{"http.keda.sh", "HTTPScaledObject"}:        {"scaleTargetRef", "replicas.min", "replicas.max", 0, 100},
	{"keda.sh", "ScaledObject"}:                 {"scaleTargetRef", "minReplicaCount", "maxReplicaCount", 0, 100},

	{"actions.summerwind.dev", "HorizontalRunnerAutoscaler"}: {"scaleTargetRef", "minReplicas", "maxReplicas", 1, 1},
	// Flagger runs a copy of its target, and keeps the target at 0 between releases.
	{"flagger.app", "Canary"}: {"targetRef", "", "", 0, 0},
}

// Autoscaler is an object that sets the replicas of another in its namespace.
type Autoscaler struct {
	TargetKind GroupKind
	TargetName string
	Min, Max   int64
}

// ReadAutoscaler reports false for an object of any other kind.
func ReadAutoscaler(object *model.Object) (Autoscaler, bool) {
	kind, isAutoscaler := autoscalerKinds[KindOf(object)]
	if !isAutoscaler {
		return Autoscaler{}, false
	}
	spec := object.Body()["spec"]
	bound := func(field string, fallback int64) int64 {
		if count, isSet := manifest.Get(spec, strings.Split(field, ".")...).(int64); isSet {
			return count
		}
		return fallback
	}
	target := manifest.Map(spec, kind.target)
	return Autoscaler{
		TargetKind: targetKind(object, target),
		TargetName: manifest.String(target, "name"),
		Min:        bound(kind.min, kind.defaultMin),
		Max:        bound(kind.max, kind.defaultMax),
	}, true
}

func targetKind(autoscaler *model.Object, target map[string]any) GroupKind {
	kind := manifest.String(target, "kind")
	if autoscaler.Kind == "HorizontalRunnerAutoscaler" {
		return GroupKind{autoscaler.Group(), cmp.Or(kind, "RunnerDeployment")}
	}
	apiVersion := cmp.Or(manifest.String(target, "apiVersion"), "apps/v1")
	return KindOf(&model.Object{APIVersion: apiVersion, Kind: cmp.Or(kind, "Deployment")})
}

// Replicas returns the count that an object's spec states, if it does.
func Replicas(object *model.Object) (int64, bool) {
	count, isSet := manifest.Get(object.Body(), "spec", "replicas").(int64)
	return count, isSet
}
