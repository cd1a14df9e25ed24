package transform

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/image"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/memo"
)

// fieldSetter returns the editor that sets a transform's fields on the objects of one addon.
func (t *Transformer) fieldSetter(set fleet.TransformFields, addon []model.Resource) editor {
	selected := t.selectedLabels(addon, set.Labels)
	inputs := memo.Key("fields", set, selected)
	setsMetadata := len(set.Labels)+len(set.Annotations) > 0
	setsPods := len(set.Tolerations)+len(set.NodeSelector)+len(set.ImagePullSecrets) > 0
	return func(object *model.Object) (*model.Object, error) {
		movesImages := len(set.Rewrites) > 0 && len(t.imagesOf(object)) > 0
		if !setsMetadata && !movesImages && (!setsPods || !describesPods(object)) {
			return object, nil
		}
		return t.withEdit(object, inputs, func(body map[string]any) {
			setMetadata(object, body, set, selected)
			for _, pod := range podsOf(object) {
				setPod(body, pod, set, selected)
			}
			if movesImages {
				image.Replace(object, body, set.Rewrites.Apply)
			}
		})
	}
}

func setMetadata(object *model.Object, body map[string]any, set fleet.TransformFields, selected []string) {
	if !isSelectable(object) {
		selected = nil
	}
	setEntries(body, model.Path{"metadata", "labels"}, set.Labels, selected)
	setEntries(body, model.Path{"metadata", "annotations"}, set.Annotations, nil)
}

// isSelectable reports whether an addon's selectors look for whole objects of this kind.
func isSelectable(object *model.Object) bool {
	if object.Group() == "" {
		return object.Kind == "Pod" || object.Kind == "Service"
	}
	// Prometheus finds its monitors and rules by their labels.
	return object.Group() == "monitoring.coreos.com"
}

func setPod(body map[string]any, pod podFields, set fleet.TransformFields, selected []string) {
	// Argo CD reads its annotations on whole objects. In a template they would only restart the pods.
	annotations := maps.Clone(set.Annotations)
	maps.DeleteFunc(annotations, func(key, _ string) bool { return strings.HasPrefix(key, "argocd.argoproj.io/") })
	setEntries(body, below(pod.metadata, "labels"), set.Labels, selected)
	setEntries(body, below(pod.metadata, "annotations"), annotations, nil)
	setEntries(body, below(pod.spec, "nodeSelector"), set.NodeSelector, nil)

	spec := manifest.Map(body, pod.spec...)
	for _, toleration := range set.Tolerations {
		item, _ := manifest.Plain(toleration)
		addItem(spec, "tolerations", item, func(other any) bool { return isToleration(other, toleration) })
	}
	for _, secret := range set.ImagePullSecrets {
		isSame := func(other any) bool { return manifest.String(other, "name") == secret.Name }
		addItem(spec, "imagePullSecrets", map[string]any{"name": secret.Name}, isSame)
	}
}

func below(path model.Path, key string) model.Path { return append(slices.Clip(path), key) }

// setEntries sets entries in the map at a path, but leaves the values of those keys that are kept.
// A field of the wrong type stays as it is, here and in addItem, so that validation reports it.
func setEntries(body map[string]any, path model.Path, entries map[string]string, kept []string) {
	if len(entries) == 0 {
		return
	}
	for n, key := range path {
		if parent := manifest.Map(body, path[:n]...); parent != nil && parent[key] == nil {
			parent[key] = map[string]any{}
		}
	}
	target := manifest.Map(body, path...)
	for key, value := range entries {
		if target != nil && (target[key] == nil || !slices.Contains(kept, key)) {
			target[key] = value
		}
	}
}

// addItem appends an item to a list that lacks it.
func addItem(fields map[string]any, key string, item any, isSame func(any) bool) {
	items, isList := fields[key].([]any)
	if (isList || fields[key] == nil) && !slices.ContainsFunc(items, isSame) {
		fields[key] = append(items, item)
	}
}

func isToleration(item any, wanted corev1.Toleration) bool {
	var written corev1.Toleration
	if runtime.DefaultUnstructuredConverter.FromUnstructured(manifest.Map(item), &written) != nil {
		return false
	}
	written.Operator = cmp.Or(written.Operator, corev1.TolerationOpEqual)
	wanted.Operator = cmp.Or(wanted.Operator, corev1.TolerationOpEqual)
	return reflect.DeepEqual(written, wanted)
}
