package validate

import (
	"reflect"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
)

// checkMetadata is for an object whose Go type is not at hand.
func (v *Validator) checkMetadata(root place, o *model.Object) {
	p := root.child("metadata")
	v.goTypes.check(p, p.value(), reflect.TypeFor[metav1.ObjectMeta]())
	var meta metav1.ObjectMeta
	if !p.malformed && runtime.DefaultUnstructuredConverter.FromUnstructured(manifest.Map(p.value()), &meta) == nil {
		checkObjectMeta(p, o, &meta)
	}
}

func checkObjectMeta(p place, o *model.Object, meta metav1.Object) {
	rule := nameFormat(o, p.version)
	if o.Name != "" {
		p.child("name").matches(rule, o.Name)
	} else if !rule.allows(strings.TrimSuffix(o.GenerateName, "-") + "x") {
		p.child("generateName").matches(rule, o.GenerateName)
	}
	namespaced, builtin := kube.Builtin(o.Group(), o.Kind)
	if namespaced || !builtin {
		p.child("namespace").optional(dnsLabel, o.Namespace)
	}
	checkLabels(p.child("labels"), meta.GetLabels())
	checkAnnotations(p.child("annotations"), meta.GetAnnotations())

	ownersPath := field.NewPath("metadata", "ownerReferences")
	p.serverErrors(apivalidation.ValidateOwnerReferences(meta.GetOwnerReferences(), ownersPath))
	for i, finalizer := range meta.GetFinalizers() {
		at := p.item("finalizers", i)
		if at.matches(qualifiedName, finalizer) && finalizerNeedsPrefix(o.Group(), finalizer) {
			at.fail(`%s needs a prefix, as in "example.com/cleanup"`, quote(finalizer))
		}
	}
}

func finalizerNeedsPrefix(group, finalizer string) bool {
	strictGroups := []string{"", "apps", "batch", "networking.k8s.io", "rbac.authorization.k8s.io"}
	standard := []string{"kubernetes", metav1.FinalizerOrphanDependents, metav1.FinalizerDeleteDependents}
	hasPrefix := strings.Contains(finalizer, "/")
	return !hasPrefix && slices.Contains(strictGroups, group) && !slices.Contains(standard, finalizer)
}

func nameFormat(o *model.Object, version *release) format {
	if _, builtin := kube.Builtin(o.Group(), o.Kind); !builtin {
		// OpenShift serves its kinds without CRDs, and names users and roles freely.
		if strings.HasSuffix(o.Group(), ".openshift.io") {
			return pathSegment
		}
		return dnsName
	}
	switch o.Kind {
	case "Service":
		return serviceNameFormat(version)
	case "Namespace":
		return dnsLabel
	case "StatefulSet":
		if version.Before(28) {
			return dnsName
		}
		return dnsLabel
	case "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding", "PodDisruptionBudget", "APIService",
		"CertificateSigningRequest", "ClusterTrustBundle", "CSIDriver", "Event", "IPAddress":
		return pathSegment
	}
	return dnsName
}

func serviceNameFormat(version *release) format {
	if version.Before(36) {
		return serviceName
	}
	return dnsLabel
}

func checkLabels(p place, set map[string]string) {
	for key, value := range set {
		p.child(key).matches(qualifiedName, key)
		p.child(key).matches(labelValue, value)
	}
}

func checkAnnotations(p place, annotations map[string]string) {
	for key := range annotations {
		if !qualifiedName.allows(strings.ToLower(key)) {
			p.child(key).matches(qualifiedName, key)
		}
	}
	if apivalidation.ValidateAnnotationsSize(annotations) != nil {
		p.fail("are larger than the limit of %d bytes", apivalidation.TotalAnnotationSizeLimitB)
	}
}

func checkSelector(p place, selector *metav1.LabelSelector) {
	if selector == nil {
		return
	}
	checkLabels(p.child("matchLabels"), selector.MatchLabels)
	for i, expression := range selector.MatchExpressions {
		at := p.item("matchExpressions", i)
		at.child("key").required(qualifiedName, expression.Key)
		oneOf(at.child("operator"), expression.Operator, "In", "NotIn", "Exists", "DoesNotExist")
		checkOperands(at.child("values"), string(expression.Operator), expression.Values)
		if !p.version.Before(27) {
			checkLabelValues(at.child("values"), expression.Values)
		}
	}
}

func checkLabelValues(p place, values []string) {
	for i, value := range values {
		p.index(i).matches(labelValue, value)
	}
}

func checkOperands(p place, operator string, values []string) {
	switch operator {
	case "In", "NotIn":
		p.require(len(values) > 0)
	case "Exists", "DoesNotExist":
		p.forbid(len(values) > 0, "with the operator "+operator)
	case "Gt", "Lt":
		if len(values) != 1 {
			p.fail("must have exactly one item with the operator %s", operator)
		}
	}
}

// selects reports whether a selector matches some labels.
// An invalid selector counts as matching, since it is reported elsewhere.
func selects(selector *metav1.LabelSelector, set map[string]string) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err != nil || parsed.Matches(labels.Set(set))
}

// checkPodSecurityLabels checks the levels on a Namespace, as the admission plugin that reads them does.
func checkPodSecurityLabels(p place, set map[string]string) {
	for _, mode := range []string{"enforce", "audit", "warn"} {
		key := "pod-security.kubernetes.io/" + mode
		if level, ok := set[key]; ok && !p.version.Before(23) {
			oneOf(p.child(key), level, "privileged", "baseline", "restricted")
		}
	}
}
