package validate

import rbacv1 "k8s.io/api/rbac/v1"

func checkClusterRole(root place, role *rbacv1.ClusterRole) {
	checkRules(root, role.Rules, false)
	if role.AggregationRule == nil {
		return
	}
	p := root.child("aggregationRule", "clusterRoleSelectors")
	p.require(len(role.AggregationRule.ClusterRoleSelectors) > 0)
	for i, selector := range role.AggregationRule.ClusterRoleSelectors {
		checkSelector(p.index(i), &selector)
	}
}

func checkRules(root place, rules []rbacv1.PolicyRule, namespaced bool) {
	for i, rule := range rules {
		p := root.item("rules", i)
		p.child("verbs").require(len(rule.Verbs) > 0)
		if len(rule.NonResourceURLs) == 0 {
			p.child("apiGroups").require(len(rule.APIGroups) > 0)
			p.child("resources").require(len(rule.Resources) > 0)
			continue
		}
		p.child("nonResourceURLs").forbid(namespaced, "in a Role; use a ClusterRole")
		namesResources := len(rule.APIGroups)+len(rule.Resources)+len(rule.ResourceNames) > 0
		p.child("nonResourceURLs").forbid(namesResources, "in a rule that also names resources")
	}
}

func checkBinding(root place, role rbacv1.RoleRef, subjects []rbacv1.Subject, namespaced bool) {
	kinds := []string{"ClusterRole"}
	if namespaced {
		kinds = append(kinds, "Role")
	}
	defaultOr(root.child("roleRef", "apiGroup"), role.APIGroup, rbacv1.GroupName)
	oneOf(root.child("roleRef", "kind"), role.Kind, kinds...)
	root.child("roleRef", "name").required(pathSegment, role.Name)
	for i, subject := range subjects {
		p := root.item("subjects", i)
		oneOf(p.child("kind"), subject.Kind, rbacv1.ServiceAccountKind, rbacv1.UserKind, rbacv1.GroupKind)
		if subject.Kind != rbacv1.ServiceAccountKind {
			p.child("name").require(subject.Name != "")
			defaultOr(p.child("apiGroup"), subject.APIGroup, rbacv1.GroupName)
			continue
		}
		p.child("name").required(dnsName, subject.Name)
		p.child("apiGroup").forbid(subject.APIGroup != "", "for a ServiceAccount")
		p.child("namespace").require(namespaced || subject.Namespace != "")
	}
}
