package importer

import (
	"maps"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/manifest"
)

// applicationLayer returns what a generated Application must keep of the original, its name aside.
// That includes its sync policy: an import must not start to prune or self-heal an Application that did not before.
func applicationLayer(p *placement, keepsProject bool) map[string]any {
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
	if p.needsNamespace {
		options = lists.Filter(options, func(option any) bool { return !isCreateNamespace(manifest.String(option)) })
	}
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

	automated := manifest.Map(p.Body(), "spec", "syncPolicy", "automated")
	if !argo.Automated(p.Body()) {
		set(nil, "spec", "syncPolicy", "automated")
		return layer
	}
	// A fleet would let an addon without objects prune all that is left.
	if len(p.Resources) == 0 && automated["allowEmpty"] != true {
		set(false, "spec", "syncPolicy", "automated", "allowEmpty")
	}
	for field, generated := range map[string]bool{"prune": true, "selfHeal": true, "allowEmpty": false} {
		if written := automated[field] == true; written != generated {
			set(written, "spec", "syncPolicy", "automated", field)
		}
	}
	return layer
}

// onlyCreatesNamespace reports whether Argo CD leaves an Application's namespace alone once it exists.
// Then it does not ask the project, so the Application runs in a namespace that someone else has made.
func onlyCreatesNamespace(p *placement) bool {
	isManaged := manifest.Get(p.Body(), "spec", "syncPolicy", "managedNamespaceMetadata") != nil
	return argo.CreatesNamespace(p.Object) && !isManaged
}

// addressLayer returns where an Application is and how it names its cluster, if the fleet would say otherwise.
func addressLayer(p *placement) map[string]any {
	layer := map[string]any{}
	if p.Namespace != "" && p.Namespace != p.cluster.namespace {
		layer = manifest.With(layer, p.Namespace, "metadata", "namespace")
	}
	if address := p.cluster.address; address.Server == "" && address.Name != p.cluster.name {
		layer = manifest.With(layer, address.Name, "spec", "destination", "name")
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
