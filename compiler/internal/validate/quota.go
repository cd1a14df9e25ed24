package validate

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
)

var quotaResources = []string{
	"cpu", "memory", "ephemeral-storage",
	"requests.cpu", "requests.memory", "requests.storage", "requests.ephemeral-storage",
	"limits.cpu", "limits.memory", "limits.ephemeral-storage",
	"pods", "services", "secrets", "configmaps", "persistentvolumeclaims", "replicationcontrollers", "resourcequotas",
	"services.nodeports", "services.loadbalancers",
}

func checkQuota(p place, spec *corev1.ResourceQuotaSpec) {
	for name, quantity := range spec.Hard {
		at := p.child("hard", string(name))
		if strings.Contains(string(name), "/") {
			at.matches(qualifiedName, string(name))
		} else if !strings.Contains(string(name), corev1.ResourceHugePagesPrefix) {
			oneOf(at, name, quotaResources...)
		}
		if quantity.Sign() < 0 {
			at.fail("cannot be negative")
		}
	}
}

func checkLimitRange(p place, spec *corev1.LimitRangeSpec) {
	types := nameSet{}
	for i, limit := range spec.Limits {
		at := p.item("limits", i)
		if !strings.Contains(string(limit.Type), "/") {
			oneOf(at.child("type"), limit.Type, "Container", "Pod", "PersistentVolumeClaim")
		}
		types.add(at.child("type"), string(limit.Type))
		if limit.Type == corev1.LimitTypePod {
			at.child("default").forbid(len(limit.Default) > 0, "when the type is Pod")
			at.child("defaultRequest").forbid(len(limit.DefaultRequest) > 0, "when the type is Pod")
		}
		checkLimitOrder(at, limit)
	}
}

// checkLimitOrder checks that, for each resource, min <= defaultRequest <= default <= max.
func checkLimitOrder(p place, limit corev1.LimitRangeItem) {
	ascending := []struct {
		field     string
		resources corev1.ResourceList
	}{
		{"min", limit.Min},
		{"defaultRequest", limit.DefaultRequest},
		{"default", limit.Default},
		{"max", limit.Max},
	}
	for i, lower := range ascending {
		for name, quantity := range lower.resources {
			at := p.child(lower.field, string(name))
			if limit.Type == corev1.LimitTypeContainer || limit.Type == corev1.LimitTypePod {
				checkResourceName(at, name)
			}
			for _, higher := range ascending[i+1:] {
				if bound, ok := higher.resources[name]; ok && quantity.Cmp(bound) > 0 {
					at.fail("%s is more than the %s of %s", &quantity, higher.field, &bound)
					break
				}
			}
		}
	}
}
