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
		if wave, err := strconv.Atoi(object.Annotations[annotation]); err == nil {
			return wave
		}
	}
	return 0
}

// CompareSyncOrder orders the objects of one Application as Argo CD syncs them: by phase, wave, kind and name.
// A hook of several phases counts as of its first. Objects that no sync applies come last.
func CompareSyncOrder(a, b *model.Object) int {
	return cmp.Or(
		cmp.Compare(firstPhase(a), firstPhase(b)),
		cmp.Compare(WaveOf(a), WaveOf(b)),
		cmp.Compare(kindRank(a.Kind), kindRank(b.Kind)),
		cmp.Compare(a.Name, b.Name),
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
