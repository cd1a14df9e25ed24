package argo

import (
	"bytes"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

const (
	// Finalizer makes the deletion of an Application cascade.
	Finalizer = "resources-finalizer.argocd.argoproj.io"
	// WaveAnnotation orders the objects of one sync.
	WaveAnnotation = "argocd.argoproj.io/sync-wave"
	// OptionsAnnotation holds an object's own sync options.
	OptionsAnnotation = "argocd.argoproj.io/sync-options"
	// CompareOptionsAnnotation says how an Application or object is compared with the cluster.
	CompareOptionsAnnotation = "argocd.argoproj.io/compare-options"
	// AnnotationsLimit is the size that an object's annotations may total.
	AnnotationsLimit = 262144
)

// SyncOptions returns an Application's sync options.
func SyncOptions(application *model.Object) []string {
	return manifest.Strings(application.Body(), "spec", "syncPolicy", "syncOptions")
}

// CreatesNamespace reports whether Argo CD creates an Application's namespace if it is missing.
func CreatesNamespace(application *model.Object) bool {
	return slices.Contains(SyncOptions(application), "CreateNamespace=true")
}

// ObjectOptions returns the sync options in an object's annotation.
func ObjectOptions(object *model.Object) []string {
	return SplitList(object.Annotations[OptionsAnnotation])
}

// HasOption reports whether an object or its Application has a sync option.
func HasOption(application, object *model.Object, option string) bool {
	return slices.Contains(ObjectOptions(object), option) || slices.Contains(SyncOptions(application), option)
}

// IsAppliedServerSide reports whether an Application sends an object by server-side apply.
func IsAppliedServerSide(application, object *model.Object) bool {
	optsOut := slices.Contains(ObjectOptions(object), "ServerSideApply=false")
	return !optsOut && HasOption(application, object, "ServerSideApply=true") &&
		!HasOption(application, object, "Replace=true")
}

// IsRecreated reports whether a sync deletes an object and creates it again, instead of updating it.
func IsRecreated(application, object *model.Object) bool {
	isAlwaysUpdated := object.Kind == "Namespace" || object.Kind == "CustomResourceDefinition"
	return !isAlwaysUpdated && slices.Contains(ObjectOptions(object), "Force=true") &&
		HasOption(application, object, "Replace=true")
}

// OutlivesApplication reports whether a cascading deletion spares an object, or waits for approval.
func OutlivesApplication(application, object *model.Object) bool {
	return object.Annotations["helm.sh/resource-policy"] == "keep" ||
		slices.ContainsFunc([]string{"Delete=false", "Delete=confirm", "Prune=confirm"}, func(option string) bool {
			return HasOption(application, object, option)
		})
}

// IsCascading reports whether a finalizer deletes an Application's objects with it.
func IsCascading(finalizer string) bool {
	return finalizer == Finalizer || strings.HasPrefix(finalizer, Finalizer+"/")
}

// CascadingFinalizer returns the index of such a finalizer in an Application's manifest, or -1.
func CascadingFinalizer(application map[string]any) int {
	return slices.IndexFunc(manifest.Strings(application, "metadata", "finalizers"), IsCascading)
}

// Automated reports whether an Application syncs by itself.
func Automated(application map[string]any) bool {
	automated := manifest.Map(application, "spec", "syncPolicy", "automated")
	return automated != nil && automated["enabled"] != false
}

// TooLargeForClientSide reports whether an object's annotations would pass
// their limit once client-side apply has copied the whole object into them.
func TooLargeForClientSide(object *model.Object) bool {
	// The tracking id is stored twice, and is at most four names long.
	const trackingSize = 2 * 4 * 253
	size := len(object.JSON) + trackingSize
	for key, value := range object.Annotations {
		size += len(key) + len(value)
	}

	// The copy escapes three characters. Count them only if they could decide the answer.
	const growthPerEscape = len(`\u003c`) - 1
	largestPossible := size * (1 + growthPerEscape)
	if size <= AnnotationsLimit && largestPossible > AnnotationsLimit {
		for _, escaped := range []byte("<>&") {
			size += growthPerEscape * bytes.Count(object.JSON, []byte{escaped})
		}
	}
	return size > AnnotationsLimit
}

// IsController reports whether an object runs Argo CD's application controller.
func IsController(object *model.Object) bool {
	if object.Kind != "StatefulSet" && object.Kind != "Deployment" {
		return false
	}
	const program = "argocd-application-controller"
	if object.Name == program || object.Labels["app.kubernetes.io/name"] == program {
		return true
	}
	if !bytes.Contains(object.JSON, []byte(program)) {
		return false
	}
	containers := manifest.List(object.Body(), "spec", "template", "spec", "containers")
	return slices.ContainsFunc(containers, func(container any) bool {
		words := append(manifest.Strings(container, "command"), manifest.Strings(container, "args")...)
		return len(words) > 0 && (words[0] == program || strings.HasSuffix(words[0], "/"+program))
	})
}

// HoldsController reports whether resources include Argo CD itself.
func HoldsController(resources []model.Resource) bool {
	return slices.ContainsFunc(resources, func(resource model.Resource) bool { return IsController(resource.Object) })
}
