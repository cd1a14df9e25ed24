package runbook

import (
	"cmp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/shell"
)

// The kinds that scripts treat specially, as kindOf spells them.
const (
	applicationKind = "application.argoproj.io"
	projectKind     = "appproject.argoproj.io"
	crdKind         = "customresourcedefinition.apiextensions.k8s.io"
	claimKind       = "persistentvolumeclaim"
	statefulSetKind = "statefulset.apps"
)

// kindOf returns an object's kind and group, as kubectl takes them.
func kindOf(object *model.Object) string {
	return strings.TrimSuffix(strings.ToLower(object.Kind)+"."+object.Group(), ".")
}

func isKind(kinds ...string) func(*model.Object) bool {
	return func(object *model.Object) bool { return slices.Contains(kinds, kindOf(object)) }
}

// label names an object to the reader.
func label(object *model.Object) string {
	name := cmp.Or(object.Name, object.GenerateName+"*")
	if object.Namespace != "" {
		name = object.Namespace + "/" + name
	}
	return kindOf(object) + " " + shell.OneLine(name)
}

// objectsOf returns the objects that Argo CD ever applies for some Applications.
func objectsOf(applications ...*model.Application) []*model.Object {
	var objects []*model.Object
	for _, application := range applications {
		for _, resource := range application.Resources {
			if argo.PhasesOf(resource.Object).Applied() {
				objects = append(objects, resource.Object)
			}
		}
	}
	return objects
}

// split returns the objects that pass a test, and the rest.
func split(objects []*model.Object, test func(*model.Object) bool) (passed, rest []*model.Object) {
	for _, object := range objects {
		if test(object) {
			passed = append(passed, object)
		} else {
			rest = append(rest, object)
		}
	}
	return passed, rest
}

// sortedGroups returns the objects that share a key, in the order of the keys.
func sortedGroups[K cmp.Ordered](objects []*model.Object, key func(*model.Object) K) [][]*model.Object {
	groups := lists.GroupBy(objects, key)
	slices.SortFunc(groups, func(a, b []*model.Object) int { return cmp.Compare(key(a[0]), key(b[0])) })
	return groups
}

func namesOf(objects []*model.Object) []string {
	names := make([]string, len(objects))
	for i, object := range objects {
		names[i] = object.Name
	}
	return names
}

// rank orders the objects of one wave: each comes after what it needs, and is deleted before it.
func rank(object *model.Object) int {
	_, builtin := kube.Builtin(object.Group(), object.Kind)
	switch {
	case !builtin:
		return 5
	case object.Group() == "admissionregistration.k8s.io" || object.Kind == "APIService":
		return 4
	case object.Kind == "Ingress":
		return 3
	case kube.RunsPods(object):
		return 2
	case strings.HasSuffix(object.Kind, "RoleBinding"):
		return 1
	}
	return 0
}
