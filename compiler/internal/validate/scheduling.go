package validate

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
)

func checkScheduling(p place, spec *corev1.PodSpec) {
	checkLabels(p.at("nodeSelector"), spec.NodeSelector)
	p.at("nodeName").optional(dnsName, spec.NodeName)
	p.at("priorityClassName").optional(dnsName, spec.PriorityClassName)
	unsetOr(p.at("preemptionPolicy"), spec.PreemptionPolicy, "PreemptLowerPriority", "Never")
	for i, toleration := range spec.Tolerations {
		checkToleration(p.item("tolerations", i), toleration)
	}
	spreads := seen{}
	for i, spread := range spec.TopologySpreadConstraints {
		at := p.item("topologySpreadConstraints", i)
		atLeast(at.at("maxSkew"), &spread.MaxSkew, 1)
		at.at("topologyKey").require(spread.TopologyKey != "")
		oneOf(at.at("whenUnsatisfiable"), spread.WhenUnsatisfiable, "DoNotSchedule", "ScheduleAnyway")
		spreads.add(at, spread.TopologyKey+", "+string(spread.WhenUnsatisfiable))
		if !p.version.Before(27) {
			checkSelector(at.at("labelSelector"), spread.LabelSelector)
			atLeast(at.at("minDomains"), spread.MinDomains, 1)
			unsetOr(at.at("nodeAffinityPolicy"), spread.NodeAffinityPolicy, "Honor", "Ignore")
			unsetOr(at.at("nodeTaintsPolicy"), spread.NodeTaintsPolicy, "Honor", "Ignore")
		}
	}
	if spec.Affinity == nil {
		return
	}
	if affinity := spec.Affinity.NodeAffinity; affinity != nil {
		checkNodeAffinity(p.at("affinity", "nodeAffinity"), affinity)
	}
	if affinity := spec.Affinity.PodAffinity; affinity != nil {
		checkPodAffinity(p.at("affinity", "podAffinity"), *affinity)
	}
	if affinity := spec.Affinity.PodAntiAffinity; affinity != nil {
		checkPodAffinity(p.at("affinity", "podAntiAffinity"), corev1.PodAffinity(*affinity))
	}
}

func checkToleration(p place, toleration corev1.Toleration) {
	p.at("key").optional(qualifiedName, toleration.Key)
	defaultOr(p.at("effect"), toleration.Effect, "NoSchedule", "PreferNoSchedule", "NoExecute")
	p.at("tolerationSeconds").forbid(toleration.TolerationSeconds != nil && toleration.Effect != corev1.TaintEffectNoExecute, "unless the effect is NoExecute")
	switch operator := toleration.Operator; {
	case operator == corev1.TolerationOpExists:
		p.at("value").forbid(toleration.Value != "", "with the operator Exists")
	case toleration.Key == "":
		p.at("operator").fail("must be Exists when there is no key")
	case operator != "Lt" && operator != "Gt" || p.version.Before(35):
		defaultOr(p.at("operator"), operator, "Equal", "Exists")
		p.at("value").matches(labelValue, toleration.Value)
	}
}

const (
	requiredTerms  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferredTerms = "preferredDuringSchedulingIgnoredDuringExecution"
)

func checkNodeAffinity(p place, affinity *corev1.NodeAffinity) {
	if selector, at := affinity.RequiredDuringSchedulingIgnoredDuringExecution, p.at(requiredTerms); selector != nil {
		at.at("nodeSelectorTerms").require(len(selector.NodeSelectorTerms) > 0)
		for i, term := range selector.NodeSelectorTerms {
			checkNodeTerm(at.item("nodeSelectorTerms", i), term, !p.version.Before(33))
		}
	}
	for i, term := range affinity.PreferredDuringSchedulingIgnoredDuringExecution {
		between(p.item(preferredTerms, i).at("weight"), &term.Weight, 1, 100)
		checkNodeTerm(p.item(preferredTerms, i).at("preference"), term.Preference, false)
	}
}

func checkNodeTerm(p place, term corev1.NodeSelectorTerm, checksValues bool) {
	for i, expression := range term.MatchExpressions {
		at := p.item("matchExpressions", i)
		at.at("key").required(qualifiedName, expression.Key)
		oneOf(at.at("operator"), expression.Operator, "In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")
		checkOperands(at.at("values"), string(expression.Operator), expression.Values)
		if checksValues {
			checkLabelValues(at.at("values"), expression.Values)
		}
	}
}

func checkPodAffinity(p place, affinity corev1.PodAffinity) {
	for i, term := range affinity.RequiredDuringSchedulingIgnoredDuringExecution {
		checkPodTerm(p.item(requiredTerms, i), term)
	}
	for i, term := range affinity.PreferredDuringSchedulingIgnoredDuringExecution {
		between(p.item(preferredTerms, i).at("weight"), &term.Weight, 1, 100)
		checkPodTerm(p.item(preferredTerms, i).at("podAffinityTerm"), term.PodAffinityTerm)
	}
}

func checkPodTerm(p place, term corev1.PodAffinityTerm) {
	p.at("topologyKey").required(qualifiedName, term.TopologyKey)
	checkSelector(p.at("labelSelector"), term.LabelSelector)
	checkSelector(p.at("namespaceSelector"), term.NamespaceSelector)
	for i, namespace := range term.Namespaces {
		p.item("namespaces", i).matches(dnsLabel, namespace)
	}
}

func checkPriorityClass(root place, class *schedulingv1.PriorityClass) {
	const highest = 1_000_000_000
	unsetOr(root.at("preemptionPolicy"), class.PreemptionPolicy, "PreemptLowerPriority", "Never")
	switch {
	case class.Name == "system-node-critical" || class.Name == "system-cluster-critical":
	case strings.HasPrefix(class.Name, "system-"):
		root.at("metadata", "name").fail(`cannot start with "system-", which is reserved`)
	case class.Value > highest:
		root.at("value").fail("must be at most %d", highest)
	}
}
