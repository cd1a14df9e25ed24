package diff

import (
	"slices"

	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/tree"
)

// keepDeleteHooks returns the next tree with the delete hooks of each addon whose removal is permitted.
// Argo CD reads them from the branch while it deletes the Application, and never finishes if the folder is gone.
func keepDeleteHooks(
	draft *objects.Draft, published, next *hydrated.Tree, permitted permissions,
) (*hydrated.Tree, error) {
	if len(permitted) == 0 {
		return next, nil
	}
	withHooks := newPatch(draft, next)
	for _, place := range vanishedAddons(published, next) {
		hooks := deleteHooks(published, place)
		if len(hooks) == 0 || !permitted.allow(place.String()) {
			continue
		}
		for _, hook := range hooks {
			withHooks.copyFrom(published, hook.Path)
		}
		// An index leaves out delete hooks.
		withHooks.write(place.Folder()+"/"+tree.Index, tree.IndexText(nil))
	}
	return withHooks.apply()
}

func deleteHooks(in *hydrated.Tree, place hydrated.Place) []*hydrated.File {
	hooks := in.FilesMentioning(place.Folder(), argo.HookAnnotation, argo.HelmHookAnnotation)
	return slices.DeleteFunc(hooks, func(file *hydrated.File) bool { return !file.IsDeleteHook() })
}

// vanishedAddons returns the addons that have a folder before and none after.
func vanishedAddons(before, after *hydrated.Tree) []hydrated.Place {
	var gone []hydrated.Place
	for _, cluster := range before.Clusters() {
		for _, addon := range before.Addons(cluster) {
			place := hydrated.Place{Cluster: cluster, Addon: addon}
			if !after.Has(place.Folder()) {
				gone = append(gone, place)
			}
		}
	}
	return gone
}
