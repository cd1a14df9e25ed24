package rules

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/suggest"
)

// This file holds the part of sync-option that reads an object's annotations.

// annotationValues holds what each comma-separated annotation may list.
var annotationValues = map[string][]string{
	argo.HookAnnotation: {"PreSync", "Sync", "PostSync", "SyncFail", "Skip", "PreDelete", "PostDelete"},
	argo.HelmHookAnnotation: {
		"pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-delete", "post-delete",
		"pre-rollback", "post-rollback", "test", "test-success", "test-failure", "crd-install",
	},
	argo.DeletePolicyAnnotation:     {"BeforeHookCreation", "HookSucceeded", "HookFailed"},
	argo.HelmDeletePolicyAnnotation: {"before-hook-creation", "hook-succeeded", "hook-failed"},
	argo.CompareOptionsAnnotation: {
		"IgnoreExtraneous", "ServerSideDiff=true", "ServerSideDiff=false",
		"IncludeMutationWebhook=true", "IncludeMutationWebhook=false",
	},
}

func checkAnnotations(object *model.Object) []finding {
	var found []finding
	for _, key := range slices.Sorted(maps.Keys(object.Annotations)) {
		for _, f := range checkAnnotation(key, object.Annotations[key]) {
			f.path = model.Path{"metadata", "annotations", key}
			f.message = sayf("%s: %s", object, f.message)
			found = append(found, f)
		}
	}
	return found
}

func checkAnnotation(key, value string) []finding {
	var found []finding
	known := annotationValues[key]
	switch {
	case known != nil:
		for _, each := range argo.SplitList(value) {
			if !slices.Contains(known, each) {
				found = append(found, finding{
					message:    sayf("%q is not a value of %s, and Argo CD would ignore it", each, key),
					correction: suggest.Correct(each, known),
					hint:       "write one of: " + strings.Join(known, ", "),
				})
			}
		}
	case key == argo.OptionsAnnotation:
		for _, option := range argo.SplitList(value) {
			if f, isWrong := checkOption(option, onObject, onApplication); isWrong {
				found = append(found, f)
			}
		}
	case key == argo.WaveAnnotation:
		if _, err := strconv.Atoi(value); err != nil {
			found = append(found, finding{
				message: sayf("the sync wave %q is not a whole number, and Argo CD would take it for 0", value),
				hint:    `write it as in "-1" or "2"`,
			})
		}
	case strings.HasPrefix(key, "argo"):
		if meant := meantAnnotation(key); meant != "" {
			found = append(found, finding{
				message:    sayf("Argo CD does not know the annotation %s", key),
				correction: suggest.Correction{Written: key, Meant: meant},
			})
		}
	}
	return found
}

// meantAnnotation returns the annotation that differs from key in its domain or in its name, but not both.
func meantAnnotation(key string) string {
	const domain = "argocd.argoproj.io"
	names := []string{"sync-wave", "sync-options", "hook", "hook-delete-policy", "compare-options"}
	prefix, name, _ := strings.Cut(key, "/")
	if prefix == domain {
		if meant, isNear := suggest.Closest(name, names); isNear {
			return domain + "/" + meant
		}
		return ""
	}
	_, isNear := suggest.Closest(prefix, []string{domain})
	if (isNear || prefix == argo.Group) && slices.Contains(names, name) {
		return domain + "/" + name
	}
	return ""
}
