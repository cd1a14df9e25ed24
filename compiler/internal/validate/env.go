package validate

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
)

func checkEnvironment(p place, container *corev1.Container) {
	names := envName
	if p.version.Before(32) {
		names = strictEnvName
	}
	for i, variable := range container.Env {
		at := p.item("env", i)
		// A name that is not valid may be NAME=secret, so it is not shown.
		if at.child("name").require(variable.Name != "") && !names.allows(variable.Name) {
			at.child("name").failWithHint(names.rule, "is not a valid %s", names.name)
		}
		if variable.ValueFrom != nil {
			at.child("valueFrom").forbid(variable.Value != "", "together with value")
			checkValueSource(at.child("valueFrom"), variable.ValueFrom)
		}
	}
	for i, source := range container.EnvFrom {
		at := p.item("envFrom", i)
		at.exactlyOne(source)
		at.child("prefix").optional(names, source.Prefix)
		if source.ConfigMapRef != nil {
			at.child("configMapRef", "name").required(dnsName, asPrefix(source.ConfigMapRef.Name))
		}
		if source.SecretRef != nil {
			at.child("secretRef", "name").required(dnsName, asPrefix(source.SecretRef.Name))
		}
	}
}

// asPrefix completes a name that the server checks as it does a generateName, which may end in a dash.
func asPrefix(name string) string {
	if len(name) > 1 && strings.HasSuffix(name, "-") {
		return name[:len(name)-2] + "x"
	}
	return name
}

func checkValueSource(p place, source *corev1.EnvVarSource) {
	p.exactlyOne(*source)
	checkFieldRef(p.child("fieldRef"), source.FieldRef,
		"metadata.name", "metadata.namespace", "metadata.uid", "spec.nodeName", "spec.serviceAccountName",
		"status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs")
	checkResourceRef(p.child("resourceFieldRef"), source.ResourceFieldRef)
	if ref := source.ConfigMapKeyRef; ref != nil {
		p.child("configMapKeyRef", "name").required(dnsName, ref.Name)
		p.child("configMapKeyRef", "key").required(dataKey, ref.Key)
	}
	if ref := source.SecretKeyRef; ref != nil {
		p.child("secretKeyRef", "name").required(dnsName, ref.Name)
		p.child("secretKeyRef", "key").required(dataKey, ref.Key)
	}
}

func checkFieldRef(p place, ref *corev1.ObjectFieldSelector, allowed ...string) {
	if ref == nil {
		return
	}
	defaultOr(p.child("apiVersion"), ref.APIVersion, "v1")
	inner, subscripted := strings.CutSuffix(ref.FieldPath, "']")
	field, key, _ := strings.Cut(inner, "['")
	at := p.child("fieldPath")
	switch {
	case subscripted && field == "metadata.labels":
		at.matches(qualifiedName, key)
	case subscripted && field == "metadata.annotations":
		at.matches(qualifiedName, strings.ToLower(key))
	case ref.FieldPath != "spec.host": // an old name of spec.nodeName
		oneOf(at, ref.FieldPath, allowed...)
	}
}

func checkResourceRef(p place, ref *corev1.ResourceFieldSelector) {
	if ref == nil || strings.Contains(ref.Resource, "."+corev1.ResourceHugePagesPrefix) {
		return
	}
	oneOf(p.child("resource"), ref.Resource,
		"limits.cpu", "limits.memory", "limits.ephemeral-storage",
		"requests.cpu", "requests.memory", "requests.ephemeral-storage")
	if strings.HasSuffix(ref.Resource, ".cpu") && !ref.Divisor.IsZero() {
		oneOf(p.child("divisor"), ref.Divisor.String(), "1", "1m")
	}
}
