package validate

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
)

func checkQuota(p place, spec *corev1.ResourceQuotaSpec) {
	for name, quantity := range spec.Hard {
		at := p.at("hard", string(name))
		if strings.Contains(string(name), "/") {
			at.matches(qualifiedName, string(name))
		} else if !strings.Contains(string(name), corev1.ResourceHugePagesPrefix) {
			oneOf(at, name, "cpu", "memory", "ephemeral-storage", "requests.cpu", "requests.memory", "requests.storage",
				"requests.ephemeral-storage", "limits.cpu", "limits.memory", "limits.ephemeral-storage", "pods", "services", "secrets",
				"configmaps", "persistentvolumeclaims", "replicationcontrollers", "resourcequotas", "services.nodeports", "services.loadbalancers")
		}
		if quantity.Sign() < 0 {
			at.fail("cannot be negative")
		}
	}
}

func checkLimitRange(p place, spec *corev1.LimitRangeSpec) {
	types := seen{}
	for i, limit := range spec.Limits {
		at := p.item("limits", i)
		if !strings.Contains(string(limit.Type), "/") {
			oneOf(at.at("type"), limit.Type, "Container", "Pod", "PersistentVolumeClaim")
		}
		types.add(at.at("type"), string(limit.Type))
		at.at("default").forbid(limit.Type == corev1.LimitTypePod && len(limit.Default) > 0, "when the type is Pod")
		at.at("defaultRequest").forbid(limit.Type == corev1.LimitTypePod && len(limit.DefaultRequest) > 0, "when the type is Pod")

		names := []string{"min", "defaultRequest", "default", "max"}
		ascending := []corev1.ResourceList{limit.Min, limit.DefaultRequest, limit.Default, limit.Max}
		for low, list := range ascending {
			for name, quantity := range list {
				if limit.Type == corev1.LimitTypeContainer || limit.Type == corev1.LimitTypePod {
					checkResourceName(at.at(names[low], string(name)), name)
				}
				for high := low + 1; high < len(ascending); high++ {
					if bound, ok := ascending[high][name]; ok && quantity.Cmp(bound) > 0 {
						at.at(names[low], string(name)).fail("%s is more than the %s of %s", &quantity, names[high], &bound)
						break
					}
				}
			}
		}
	}
}
