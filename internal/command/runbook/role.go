package runbook

import (
	"maps"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/substring"
)

const rbacGroup = "rbac.authorization.k8s.io"

type policyRule struct {
	APIGroups     []string `json:"apiGroups"`
	Resources     []string `json:"resources"`
	ResourceNames []string `json:"resourceNames,omitempty"`
	Verbs         []string `json:"verbs"`
}

// nameSets holds names under a key, such as resources under their API group.
type nameSets map[string]map[string]bool

func (n nameSets) add(key string, names ...string) {
	if n[key] == nil {
		n[key] = map[string]bool{}
	}
	for _, name := range names {
		n[key][name] = true
	}
}

func (n nameSets) each(visit func(key string, names []string)) {
	for _, key := range slices.Sorted(maps.Keys(n)) {
		visit(key, slices.Sorted(maps.Keys(n[key])))
	}
}

// rules returns the rights that Argo CD needs to deploy some Applications.
// Unless it respects RBAC, it gives up on a cluster where it cannot list every kind.
func rules(applications []*model.Application, respectsRBAC bool) []policyRule {
	objects := objectsOf(applications...)
	plural := plurals(objects)
	written := nameSets{}
	escalated := nameSets{}
	bound := nameSets{}
	for _, object := range objects {
		written.add(object.Group(), plural(object))
		switch kindOf(object) {
		case "role." + rbacGroup, "clusterrole." + rbacGroup:
			escalated.add(rbacGroup, plural(object))
		case "rolebinding." + rbacGroup, "clusterrolebinding." + rbacGroup:
			role := manifest.StringMap(object.Body(), "roleRef")
			bound.add(strings.ToLower(role["kind"])+"s", role["name"])
		}
	}

	var all []policyRule
	grant := func(resources nameSets, verbs ...string) {
		resources.each(func(group string, names []string) {
			all = append(all, policyRule{APIGroups: []string{group}, Resources: names, Verbs: verbs})
		})
	}
	grant(written, "get", "list", "watch", "create", "update", "patch", "delete")
	if slices.ContainsFunc(applications, createsNamespace) {
		grant(nameSets{"": {"namespaces": true}}, "create", "patch")
	}
	// The API server does not know a role's name when it checks a create, so escalate cannot be limited to names.
	grant(escalated, "escalate")
	bound.each(func(resource string, names []string) {
		all = append(all, policyRule{
			APIGroups:     []string{rbacGroup},
			Resources:     []string{resource},
			ResourceNames: names,
			Verbs:         []string{"bind"},
		})
	})
	grant(watched(respectsRBAC), "get", "list", "watch")
	return all
}

// watched returns what Argo CD reads beside what it deploys: new kinds, and what workloads make.
func watched(respectsRBAC bool) nameSets {
	read := nameSets{}
	if !respectsRBAC {
		read.add("*", "*")
		return read
	}
	read.add("", "events", "namespaces", "persistentvolumeclaims", "pods", "pods/log")
	read.add("apiextensions.k8s.io", "customresourcedefinitions")
	read.add("apps", "controllerrevisions", "replicasets")
	read.add("batch", "jobs")
	return read
}

func createsNamespace(application *model.Application) bool {
	return argo.CreatesNamespace(application.Object)
}

// plurals returns a function that names an object's resource, going by the CRDs among objects.
func plurals(objects []*model.Object) func(*model.Object) string {
	defined := map[string]string{}
	for _, object := range objects {
		if crd, ok := kube.ParseCRD(object); ok {
			defined[crd.Group+"/"+crd.Kind] = crd.Plural
		}
	}
	return func(object *model.Object) string {
		if plural, ok := defined[object.Group()+"/"+object.Kind]; ok {
			return plural
		}
		if plural, ok := kube.Plural(object.Group(), object.Kind); ok {
			return plural
		}
		return englishPlural(strings.ToLower(object.Kind))
	}
}

// englishPlural is the convention, for a kind whose CRD comes from elsewhere.
func englishPlural(kind string) string {
	ends := func(suffixes ...string) bool {
		return substring.HasAnySuffix(kind, suffixes...)
	}
	switch {
	case ends("ss", "us", "as", "x", "ch", "sh"):
		return kind + "es"
	case ends("s"):
		return kind
	case ends("y") && !ends("ay", "ey", "oy", "uy"):
		return strings.TrimSuffix(kind, "y") + "ies"
	}
	return kind + "s"
}
