package importer

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
)

// factor splits some values into what they all have, and what each has besides. Layering the two gives each back.
func factor(all []map[string]any) (common map[string]any, rest []map[string]any) {
	common = map[string]any{}
	rest = make([]map[string]any, len(all))
	for i := range all {
		rest[i] = manifest.Merge(all[i])
	}

	for key := range all[0] {
		shared, own, ok := factorKey(all, key)
		if !ok {
			continue
		}
		common[key] = shared
		for i := range rest {
			if len(own[i]) == 0 {
				delete(rest[i], key)
			} else {
				rest[i][key] = own[i]
			}
		}
	}
	return common, rest
}

// factorKey is factor for the values under one key. It reports whether they have anything in common.
func factorKey(all []map[string]any, key string) (shared any, own []map[string]any, ok bool) {
	first := all[0][key]
	differs := func(values map[string]any) bool {
		value, isSet := values[key]
		return !isSet || !reflect.DeepEqual(value, first)
	}
	if !slices.ContainsFunc(all, differs) {
		return first, make([]map[string]any, len(all)), true
	}

	var children []map[string]any
	for _, values := range all {
		child, isMap := values[key].(map[string]any)
		if !isMap {
			return nil, nil, false
		}
		children = append(children, child)
	}
	common, own := factor(children)
	return common, own, len(common) > 0
}

// applicationLayer returns what a generated Application must keep of the original, its name aside.
// That includes its sync policy: an import must not start to prune or self-heal an Application that did not before.
func applicationLayer(p *placement, argoNamespace string, keepsProject bool) map[string]any {
	layer := map[string]any{}
	set := func(value any, path ...string) { layer = manifest.With(layer, value, path...) }
	for _, path := range []model.Path{
		{"metadata", "labels"}, {"spec", "ignoreDifferences"}, {"spec", "revisionHistoryLimit"}, {"spec", "info"},
		{"spec", "syncPolicy", "syncOptions"}, {"spec", "syncPolicy", "managedNamespaceMetadata"},
	} {
		if value := manifest.Get(p.Body(), path...); value != nil {
			set(value, path...)
		}
	}

	// A fleet would create the namespace, which a project that is kept may forbid.
	options := manifest.List(layer, "spec", "syncPolicy", "syncOptions")
	isCreateNamespace := func(option string) bool { return strings.HasPrefix(option, "CreateNamespace=") }
	if keepsProject && !slices.ContainsFunc(manifest.Strings(options), isCreateNamespace) {
		set(append(slices.Clip(options), "CreateNamespace=false"), "spec", "syncPolicy", "syncOptions")
	}
	for key, value := range ownAnnotations(p.Object) {
		set(value, "metadata", "annotations", key)
	}
	finalizers := manifest.List(p.Body(), "metadata", "finalizers")
	if slices.Contains(manifest.Strings(finalizers), argo.Finalizer+"/background") {
		set(finalizers, "metadata", "finalizers")
	}
	if p.Namespace != "" && p.Namespace != argoNamespace {
		set(p.Namespace, "metadata", "namespace")
	}
	if address := p.cluster.address; address.Server == "" && address.Name != p.cluster.name {
		set(address.Name, "spec", "destination", "name")
	}

	automated := manifest.Map(p.Body(), "spec", "syncPolicy", "automated")
	if !argo.Automated(p.Body()) {
		set(nil, "spec", "syncPolicy", "automated")
		return layer
	}
	for field, generated := range map[string]bool{"prune": true, "selfHeal": true, "allowEmpty": false} {
		if written := automated[field] == true; written != generated {
			set(written, "spec", "syncPolicy", "automated", field)
		}
	}
	return layer
}

// ownAnnotations leaves out those that a fleet writes itself, and those that tools leave behind.
func ownAnnotations(object *model.Object) map[string]string {
	own := maps.Clone(object.Annotations)
	for _, key := range []string{
		argo.WaveAnnotation,
		argo.GeneratePathsAnnotation,
		"argocd.argoproj.io/tracking-id",
		"kubectl.kubernetes.io/last-applied-configuration",
	} {
		delete(own, key)
	}
	return own
}
