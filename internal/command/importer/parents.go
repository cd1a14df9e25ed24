package importer

import (
	"bytes"
	"path"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/manifest"
)

// isParent reports whether an Application deploys what the fleet itself describes:
// any of Argo CD's own objects, or nothing but cluster Secrets.
func isParent(application *model.Application) bool {
	return slices.ContainsFunc(application.Resources, isOwnKind) || onlyRegisters(application)
}

func isOwnKind(resource model.Resource) bool { return argo.IsOwnKind(resource.Object) }

func onlyRegisters(application *model.Application) bool {
	isOther := func(each model.Resource) bool { return each.Labels[argo.SecretTypeLabel] != "cluster" }
	return len(application.Resources) > 0 && !slices.ContainsFunc(application.Resources, isOther)
}

// otherObjects returns what a parent deploys besides Argo CD's own objects.
func otherObjects(parent *model.Application) []model.Resource {
	return lists.Filter(parent.Resources, func(each model.Resource) bool { return !isOwnKind(each) })
}

// heirOf returns the placement that keeps a parent's other objects managed, or nil.
//
// It has another name than the parent. Under the same one it would own the old Applications, and prune them.
func (c *conversion) heirOf(parent *model.Application) *placement {
	others := otherObjects(parent)
	if len(others) == 0 || onlyRegisters(parent) || whyNotRunning(parent) != "" {
		return nil
	}
	name := uniqueLabel(parent.Name+"-objects", c.isTaken)
	body := manifest.With(parent.Body(), name, "metadata", "name")
	body = manifest.WithoutNulls(manifest.With(body, nil, "metadata", "finalizers"))
	object, err := manifest.New(body)
	if err != nil {
		return nil
	}
	application := *parent
	application.Object = object
	application.Resources = others
	application.Parent = nil
	application.Set = nil

	// A chart or base with an Application on the side is worth keeping. One that is there to make Applications is not.
	const ratio = 3
	own := lists.Filter(parent.Resources, isOwnKind)
	heir := newPlacement(&application)
	heir.replaces = parent
	isMostlyOthers := len(others) > ratio*len(own) || sizeOf(others) > ratio*sizeOf(own)
	if isMostlyOthers && slices.ContainsFunc(parent.Sources, isTemplated) {
		if c.plan(heir) == "" {
			for _, resource := range own {
				heir.droppedKinds = append(heir.droppedKinds, resource.Kind)
			}
			heir.droppedKinds = lists.SortedSet(heir.droppedKinds)
			return heir
		}
	}

	application.Resources = lists.Filter(others, func(each model.Resource) bool {
		return !holdsCredential(each.Object)
	})
	application.Sources = nil
	heir.recipe = recipe{objects: application.Resources}
	if len(heir.objects) == 0 || credentialIn(applicationLayer(heir, true)) != nil {
		return nil
	}
	return heir
}

func sizeOf(resources []model.Resource) (size int) {
	for _, resource := range resources {
		size += len(resource.JSON)
	}
	return size
}

// unmanagedObjects names the other objects of a parent that no addon takes over.
func (c *conversion) unmanagedObjects(parent *model.Application) (names []string) {
	lost := otherObjects(parent)
	for _, p := range c.active() {
		if p.replaces == parent {
			lost = resourcesNotIn(lost, p.Resources)
		}
	}
	for _, resource := range lost {
		names = append(names, resource.String())
	}
	return names
}

// addObjects writes a parent's other objects as plain manifests: once if every cluster has them, or else by cluster.
func (w *addonWriter) addObjects() {
	write := func(name string, objects []model.Resource) []any {
		var documents [][]byte
		for _, object := range objects {
			documents = append(documents, manifest.Encode(object.Body()))
		}
		file := path.Join("addons", w.name, name)
		w.written[file] = bytes.Join(documents, []byte("---\n"))
		return []any{file}
	}

	common := w.placements[0].objects
	for _, p := range w.placements {
		common = resourcesNotIn(common, resourcesNotIn(common, p.objects))
	}
	if len(common) > 0 {
		w.entry.set(write("objects.yaml", common), "manifests")
	}
	for _, p := range w.placements {
		if own := resourcesNotIn(p.objects, common); len(own) > 0 {
			w.override(p).set(write("objects-"+p.cluster.name+".yaml", own), "manifests")
		}
	}
}

// deletionPatches returns the patches that take some of Argo CD's kinds out of a parent's sources.
func deletionPatches(kinds []string) (patches []any) {
	for _, kind := range kinds {
		patches = append(patches, map[string]any{
			"target": map[string]any{"group": argo.Group, "kind": kind},
			"patch": map[string]any{
				"$patch":     "delete",
				"apiVersion": argo.APIVersion,
				"kind":       kind,
				"metadata":   map[string]any{"name": "any"},
			},
		})
	}
	return patches
}

// whyNotRunning says why the objects that were rendered for an Application may not be those that run, or returns "".
func whyNotRunning(application *model.Application) string {
	if application.StandIn {
		advice := "give the root chart's values under roots in .garboard.yaml, or fill in the file's variables"
		for each := application; each != nil; each = each.Parent {
			if each.StandIn && each.Set != nil {
				advice = "give the clusters that " + each.Set.String() + " selects with --clusters"
			}
		}
		return "it was made with a stand-in for what the input lacks; " + advice + ", and import again"
	}
	return application.Failure
}
