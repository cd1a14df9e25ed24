package runbook

import (
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/manifest"
)

// claimPrefixes returns the name prefixes of the claims that a StatefulSet creates, except those marked to be kept.
func claimPrefixes(object *model.Object) []string {
	if kindOf(object) != statefulSetKind {
		return nil
	}
	var prefixes []string
	for _, template := range manifest.List(object.Body(), "spec", "volumeClaimTemplates") {
		if keepPolicy(manifest.StringMap(template, "metadata", "annotations"), nil) == "" {
			prefixes = append(prefixes, manifest.String(template, "metadata", "name")+"-"+object.Name+"-")
		}
	}
	return prefixes
}

// mountsClaim looks for a volume at any depth, as a custom workload can keep its pod template anywhere.
func mountsClaim(object *model.Object) bool {
	isClaimName := func(key, _ string) bool { return key == "claimName" }
	return claimPrefixes(object) != nil || hasField(manifest.Map(object.Body(), "spec"), "", isClaimName)
}

// claimUsers returns the objects whose pods would keep a claim from being deleted.
func claimUsers(objects []*model.Object) []*model.Object {
	claims := lists.Filter(objects, isKind(claimKind))
	mounting := lists.Filter(objects, mountsClaim)
	return lists.Filter(objects, func(object *model.Object) bool {
		if slices.Contains(mounting, object) {
			return true
		}
		if _, builtin := kube.Builtin(object.Group(), object.Kind); builtin {
			return false
		}

		spec := manifest.Map(object.Body(), "spec")
		// A Rollout can borrow a Deployment's template.
		if containsNamed(mounting, object.Namespace, manifest.String(spec, "workloadRef", "name")) {
			return true
		}
		// An operator takes a claim in a field such as existingClaim.
		return hasField(spec, "", func(key, value string) bool {
			key = strings.ToLower(key)
			namesClaim := strings.Contains(key, "claim") || strings.Contains(key, "pvc")
			return namesClaim && containsNamed(claims, object.Namespace, value)
		})
	})
}

func containsNamed(objects []*model.Object, namespace, name string) bool {
	return slices.ContainsFunc(objects, func(object *model.Object) bool {
		return object.Namespace == namespace && object.Name == name
	})
}

// hasField reports whether any string within value, which is under key, passes a test.
func hasField(value any, key string, test func(key, value string) bool) bool {
	switch value := value.(type) {
	case string:
		return test(key, value)
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return hasField(item, key, test) })
	case map[string]any:
		for name, field := range value {
			if hasField(field, name, test) {
				return true
			}
		}
	}
	return false
}
