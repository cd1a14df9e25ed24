package validate

import "reflect"

// outOfRelease deals with the well-known fields that not every release has; the
// Go types are those of the newest. It reports whether the key needs no further check.
func outOfRelease(p place, owner reflect.Type, key string) bool {
	added, removed := fieldReleases(owner.Name(), key)
	if p.version.Before(added) {
		p.at(key).fail("unknown field in Kubernetes %s; it came with 1.%d", p.version.Release(), added)
		return true
	}
	return p.version.Minor < removed
}

// fieldReleases returns the minor versions that added and removed a field, or 0.
func fieldReleases(owner, key string) (added, removed int) {
	switch [2]string{owner, key} {
	case [2]string{"ServiceSpec", "topologyKeys"}:
		return 0, 22
	case [2]string{"ObjectMeta", "clusterName"}:
		return 0, 25
	case [2]string{"VolumeResourceRequirements", "claims"}:
		return 0, 29
	case [2]string{"PodSpec", "workloadRef"}:
		return 35, 36
	case [2]string{"CronJobSpec", "timeZone"}:
		return 24, 0
	case [2]string{"PodSpec", "hostUsers"}, [2]string{"TopologySpreadConstraint", "matchLabelKeys"}, [2]string{"JobSpec", "podFailurePolicy"}:
		return 25, 0
	case [2]string{"PodDisruptionBudgetSpec", "unhealthyPodEvictionPolicy"}, [2]string{"PodSpec", "schedulingGates"}:
		return 26, 0
	case [2]string{"Container", "resizePolicy"}, [2]string{"ValidatingWebhook", "matchConditions"}, [2]string{"MutatingWebhook", "matchConditions"}:
		return 27, 0
	case [2]string{"Container", "restartPolicy"}, [2]string{"JobSpec", "podReplacementPolicy"}:
		return 28, 0
	case [2]string{"LifecycleHandler", "sleep"}, [2]string{"PodAffinityTerm", "matchLabelKeys"}:
		return 29, 0
	case [2]string{"ServiceSpec", "trafficDistribution"}, [2]string{"SecurityContext", "appArmorProfile"},
		[2]string{"PodSecurityContext", "appArmorProfile"}, [2]string{"CustomResourceDefinitionVersion", "selectableFields"}:
		return 30, 0
	case [2]string{"Volume", "image"}, [2]string{"PodSecurityContext", "supplementalGroupsPolicy"}:
		return 31, 0
	case [2]string{"PodSpec", "resources"}, [2]string{"PodSecurityContext", "seLinuxChangePolicy"}:
		return 32, 0
	case [2]string{"Lifecycle", "stopSignal"}, [2]string{"HPAScalingRules", "tolerance"}:
		return 33, 0
	case [2]string{"Container", "restartPolicyRules"}, [2]string{"PodSpec", "hostnameOverride"}, [2]string{"EnvVarSource", "fileKeyRef"}:
		return 34, 0
	}
	return 0, 0
}
