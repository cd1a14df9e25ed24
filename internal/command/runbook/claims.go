package runbook

import (
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
)

// claimPrefixes returns how the names of the claims that a StatefulSet makes begin, for those that are not to be kept.
func claimPrefixes(object *model.Object) []string {
	if kindOf(object) != statefulSetKind {
		return nil
	}
	var prefixes []string
	for _, template := range manifest.List(object.Body(), "spec", "volumeClaimTemplates") {
		if markToKeep(manifest.StringMap(template, "metadata", "annotations"), nil) == "" {
			prefixes = append(prefixes, manifest.String(template, "metadata", "name")+"-"+object.Name+"-")
		}
	}
	return prefixes
}

// mountsClaim looks for a volume at any depth, as a custom workload can keep its pod template anywhere.
func mountsClaim(object *model.Object) bool {
	return claimPrefixes(object) != nil || hasField(manifest.Map(object.Body(), "spec"), "", func(key, _ string) bool { return key == "claimName" })
}

// claimUsers returns the objects whose pods would keep a claim from being deleted.
func claimUsers(objects []*model.Object) []*model.Object {
	claims, mounting := filter(objects, isKind(claimKind)), filter(objects, mountsClaim)
	return filter(objects, func(object *model.Object) bool {
		if _, builtin := kube.Builtin(object.Group(), object.Kind); builtin || slices.Contains(mounting, object) {
			return slices.Contains(mounting, object)
		}
		isAmong := func(others []*model.Object, name string) bool {
			return slices.ContainsFunc(others, func(other *model.Object) bool { return other.Namespace == object.Namespace && other.Name == name })
		}
		// A Rollout can borrow a Deployment's template, and an operator takes a claim in a field such as existingClaim.
		spec := manifest.Map(object.Body(), "spec")
		return isAmong(mounting, manifest.String(spec, "workloadRef", "name")) || hasField(spec, "", func(key, value string) bool {
			key = strings.ToLower(key)
			return (strings.Contains(key, "claim") || strings.Contains(key, "pvc")) && isAmong(claims, value)
		})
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
