package kustomize

import (
	"path"
	"reflect"
	"slices"

	"sigs.k8s.io/kustomize/api/types"
)

// flatten replaces each base that only lists resources with those resources. The library spends
// longer on setting a kustomization up than on a few objects. It returns the folders that it has changed.
func (t tree) flatten(kustomizations map[string]*types.Kustomization) (changed []string) {
	for _, k := range kustomizations {
		if len(k.BuildMetadata) > 0 {
			return nil // the folders would show in annotations
		}
	}
	for dir, k := range kustomizations {
		if resources := t.resourcesFor(dir, dir, kustomizations); !slices.Equal(resources, k.Resources) {
			k.Resources = resources
			changed = append(changed, dir)
		}
	}
	return changed
}

// resourcesFor returns the resources of a base as the kustomization in dir can list them.
func (t tree) resourcesFor(dir, base string, kustomizations map[string]*types.Kustomization) []string {
	var resources []string
	for _, entry := range kustomizations[base].Resources {
		name := path.Join(base, entry)
		if onlyLists(kustomizations[name]) {
			resources = append(resources, t.resourcesFor(dir, name, kustomizations)...)
			continue
		}
		if data, isFile := t[name]; isFile {
			t[path.Join(dir, entry)] = data
		}
		resources = append(resources, entry)
	}
	return resources
}

func onlyLists(k *types.Kustomization) bool {
	return k != nil && k.Kind == types.KustomizationKind &&
		reflect.DeepEqual(*k, types.Kustomization{TypeMeta: k.TypeMeta, MetaData: k.MetaData, Resources: k.Resources})
}
