package generate

import (
	"slices"

	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
)

// withoutCascade removes the finalizers that cascade a deletion, so that an addon with
// onRemove: "orphan" keeps its objects even if a layer has set one.
func withoutCascade(body map[string]any) map[string]any {
	finalizers := manifest.List(body, "metadata", "finalizers")
	if finalizers == nil {
		return body
	}
	isCascading := func(name any) bool { return argo.IsCascading(manifest.String(name)) }
	others := slices.DeleteFunc(slices.Clone(finalizers), isCascading)
	// A null in the upper layer deletes the field.
	var kept any
	if len(others) > 0 {
		kept = others
	}
	return fleet.Overlay([]model.Layer{{Values: body}, {Values: manifest.With(nil, kept, "metadata", "finalizers")}})
}

// withHookFinalizers adds the finalizers that Argo CD would add for delete
// hooks. Without them, the parent Application would stay out of sync.
func withHookFinalizers(body map[string]any, resources []model.Resource, version argo.Version) map[string]any {
	var pre, post bool
	for _, resource := range resources {
		phases := argo.PhasesOf(resource.Object)
		pre = pre || phases.PreDelete
		post = post || phases.PostDelete
	}
	add := func(needed bool, name string) {
		for _, name := range []string{name, name + "/cleanup"} {
			if needed && !slices.Contains(manifest.Strings(body, "metadata", "finalizers"), name) {
				finalizers := slices.Clip(manifest.List(body, "metadata", "finalizers"))
				body = manifest.With(body, append(finalizers, name), "metadata", "finalizers")
			}
		}
	}
	// An Argo CD that does not know the finalizer would never remove it, and the deletion would hang.
	add(pre && !version.IsBefore(argo.PreDeleteSince), "pre-delete-finalizer.argocd.argoproj.io")
	add(post, "post-delete-finalizer.argocd.argoproj.io")
	return body
}
