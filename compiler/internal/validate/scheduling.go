package validate

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
)

func checkScheduling(p place, spec *corev1.PodSpec) {
	checkLabels(p.child("nodeSelector"), spec.NodeSelector)
	p.child("nodeName").optional(dnsName, spec.NodeName)
	p.child("priorityClassName").optional(dnsName, spec.PriorityClassName)
	unsetOr(p.child("preemptionPolicy"), spec.PreemptionPolicy, "PreemptLowerPriority", "Never")
	for i, toleration := range spec.Tolerations {
		checkToleration(p.item("tolerations", i), toleration)
	}
	spreads := nameSet{}
	for i, spread := range spec.TopologySpreadConstraints {
		at := p.item("topologySpreadConstraints", i)
		atLeast(at.child("maxSkew"), &spread.MaxSkew, 1)
		at.child("topologyKey").require(spread.TopologyKey != "")
		oneOf(at.child("whenUnsatisfiable"), spread.WhenUnsatisfiable, "DoNotSchedule", "ScheduleAnyway")
		spreads.add(at, spread.TopologyKey+", "+string(spread.WhenUnsatisfiable))
		if !p.version.Before(27) {
			checkSelector(at.child("labelSelector"), spread.LabelSelector)
			atLeast(at.child("minDomains"), spread.MinDomains, 1)
			unsetOr(at.child("nodeAffinityPolicy"), spread.NodeAffinityPolicy, "Honor", "Ignore")
			unsetOr(at.child("nodeTaintsPolicy"), spread.NodeTaintsPolicy, "Honor", "Ignore")
		}
	}
	if spec.Affinity == nil {
		return
	}
	if affinity := spec.Affinity.NodeAffinity; affinity != nil {
		checkNodeAffinity(p.child("affinity", "nodeAffinity"), affinity)
	}
	if affinity := spec.Affinity.PodAffinity; affinity != nil {
		checkPodAffinity(p.child("affinity", "podAffinity"), *affinity)
	}
	if affinity := spec.Affinity.PodAntiAffinity; affinity != nil {
		checkPodAffinity(p.child("affinity", "podAntiAffinity"), corev1.PodAffinity(*affinity))
	}
}

func checkToleration(p place, toleration corev1.Toleration) {
	p.child("key").optional(qualifiedName, toleration.Key)
	defaultOr(p.child("effect"), toleration.Effect, "NoSchedule", "PreferNoSchedule", "NoExecute")
	if toleration.Effect != corev1.TaintEffectNoExecute {
		p.child("tolerationSeconds").forbid(toleration.TolerationSeconds != nil, "unless the effect is NoExecute")
	}

	operator := toleration.Operator
	comparesNumbers := (operator == "Lt" || operator == "Gt") && !p.version.Before(35)
	switch {
	case operator == corev1.TolerationOpExists:
		p.child("value").forbid(toleration.Value != "", "with the operator Exists")
	case toleration.Key == "":
		p.child("operator").fail("must be Exists when there is no key")
	case !comparesNumbers:
		defaultOr(p.child("operator"), operator, "Equal", "Exists")
		p.child("value").matches(labelValue, toleration.Value)
	}
}

const (
	requiredTerms  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferredTerms = "preferredDuringSchedulingIgnoredDuringExecution"
)

func checkNodeAffinity(p place, affinity *corev1.NodeAffinity) {
	if selector := affinity.RequiredDuringSchedulingIgnoredDuringExecution; selector != nil {
		at := p.child(requiredTerms)
		at.child("nodeSelectorTerms").require(len(selector.NodeSelectorTerms) > 0)
		for i, term := range selector.NodeSelectorTerms {
			checkNodeTerm(at.item("nodeSelectorTerms", i), term, !p.version.Before(33))
		}
	}
	for i, term := range affinity.PreferredDuringSchedulingIgnoredDuringExecution {
		between(p.item(preferredTerms, i).child("weight"), &term.Weight, 1, 100)
		checkNodeTerm(p.item(preferredTerms, i).child("preference"), term.Preference, false)
	}
}

func checkNodeTerm(p place, term corev1.NodeSelectorTerm, checksValues bool) {
	for i, expression := range term.MatchExpressions {
		at := p.item("matchExpressions", i)
		at.child("key").required(qualifiedName, expression.Key)
		oneOf(at.child("operator"), expression.Operator, "In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")
		checkOperands(at.child("values"), string(expression.Operator), expression.Values)
		if checksValues {
			checkLabelValues(at.child("values"), expression.Values)
		}
	}
}

func checkPodAffinity(p place, affinity corev1.PodAffinity) {
	for i, term := range affinity.RequiredDuringSchedulingIgnoredDuringExecution {
		checkPodTerm(p.item(requiredTerms, i), term)
	}
	for i, term := range affinity.PreferredDuringSchedulingIgnoredDuringExecution {
		between(p.item(preferredTerms, i).child("weight"), &term.Weight, 1, 100)
		checkPodTerm(p.item(preferredTerms, i).child("podAffinityTerm"), term.PodAffinityTerm)
	}
}

func checkPodTerm(p place, term corev1.PodAffinityTerm) {
	p.child("topologyKey").required(qualifiedName, term.TopologyKey)
	checkSelector(p.child("labelSelector"), term.LabelSelector)
	checkSelector(p.child("namespaceSelector"), term.NamespaceSelector)
	for i, namespace := range term.Namespaces {
		p.item("namespaces", i).matches(dnsLabel, namespace)
	}
}

func checkPriorityClass(root place, class *schedulingv1.PriorityClass) {
	const highest = 1_000_000_000
	unsetOr(root.child("preemptionPolicy"), class.PreemptionPolicy, "PreemptLowerPriority", "Never")
	switch {
	case class.Name == "system-node-critical" || class.Name == "system-cluster-critical":
	case strings.HasPrefix(class.Name, "system-"):
		root.child("metadata", "name").fail(`cannot start with "system-", which is reserved`)
	case class.Value > highest:
		root.child("value").fail("must be at most %d", highest)
	}
}
