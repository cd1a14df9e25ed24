package argo

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/model"
)

const helmWeightAnnotation = "helm.sh/hook-weight"

// WaveOf returns an object's sync wave. Without a valid one, Argo CD uses Helm's hook weight, or else 0.
func WaveOf(object *model.Object) int {
	for _, annotation := range []string{WaveAnnotation, helmWeightAnnotation} {
		text, isSet := object.Annotations[annotation]
		if !isSet {
			continue
		}
		if wave, err := strconv.Atoi(text); err == nil {
			return wave
		}
	}
	return 0
}

// CompareSyncOrder orders the objects of one Application as Argo CD syncs them: by phase, wave, kind and name.
// A hook of several phases counts as of its first. Objects that no sync applies come last.
func CompareSyncOrder(a, b *model.Object) int { return syncPlaceOf(a).compare(syncPlaceOf(b)) }

// InSyncOrder returns resources sorted by CompareSyncOrder. It reads each one's annotations only once.
func InSyncOrder(resources []model.Resource) []model.Resource {
	places := make([]syncPlace, len(resources))
	order := make([]int, len(resources))
	for i, resource := range resources {
		places[i] = syncPlaceOf(resource.Object)
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(places[a].compare(places[b]), a-b) })
	sorted := make([]model.Resource, len(resources))
	for i, from := range order {
		sorted[i] = resources[from]
	}
	return sorted
}

// Step is the part of a sync in which Argo CD first applies an object. It waits for one step before the next.
type Step struct {
	Phase SyncPhase
	Wave  int
}

// StepOf returns an object's step. That of an object which no sync applies comes after all others.
func StepOf(object *model.Object) Step { return Step{firstPhase(object), WaveOf(object)} }

// Compare orders steps as they run.
func (s Step) Compare(other Step) int {
	return cmp.Or(cmp.Compare(s.Phase, other.Phase), cmp.Compare(s.Wave, other.Wave))
}

type syncPlace struct {
	step Step
	kind int
	name string
}

func syncPlaceOf(object *model.Object) syncPlace {
	return syncPlace{StepOf(object), kindRank(object.Kind), object.Name}
}

func (a syncPlace) compare(b syncPlace) int {
	return cmp.Or(
		a.step.Compare(b.step),
		cmp.Compare(a.kind, b.kind),
		cmp.Compare(a.name, b.name),
	)
}

func firstPhase(object *model.Object) SyncPhase {
	const never = SyncFail + 1
	phases := SyncPhasesOf(object)
	if len(phases) == 0 {
		return never
	}
	return phases[0]
}

// kindOrder is the order of kinds within a wave. Argo CD goes by the kind's name alone, whatever its group.
var kindOrder = strings.Fields(`
	Namespace NetworkPolicy ResourceQuota LimitRange PodSecurityPolicy PodDisruptionBudget
	ServiceAccount Secret SecretList ConfigMap StorageClass PersistentVolume PersistentVolumeClaim
	CustomResourceDefinition
	ClusterRole ClusterRoleList ClusterRoleBinding ClusterRoleBindingList Role RoleList RoleBinding RoleBindingList
	Service DaemonSet Pod ReplicationController ReplicaSet Deployment HorizontalPodAutoscaler StatefulSet Job CronJob
	IngressClass Ingress APIService`)

// kindRank puts every kind that is not listed after those that are.
func kindRank(kind string) int {
	if rank := slices.Index(kindOrder, kind); rank >= 0 {
		return rank
	}
	return len(kindOrder)
}
