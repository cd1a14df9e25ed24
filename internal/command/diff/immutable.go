package diff

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
)

// rejection is a change that the API server will not make in place.
type rejection struct{ message, hint string }

// immutableFields returns the fields that cannot change once an object exists.
func immutableFields(object *document) []string {
	switch object.Group + "/" + object.Kind {
	case "apps/Deployment", "apps/DaemonSet", "apps/ReplicaSet":
		return []string{"spec.selector"}
	case "apps/StatefulSet":
		return []string{"spec.selector", "spec.serviceName", "spec.podManagementPolicy", "spec.volumeClaimTemplates"}
	case "batch/Job":
		return []string{"spec.selector", "spec.template", "spec.completionMode", "spec.podFailurePolicy"}
	case "rbac.authorization.k8s.io/RoleBinding", "rbac.authorization.k8s.io/ClusterRoleBinding":
		return []string{"roleRef"}
	case "apiextensions.k8s.io/CustomResourceDefinition":
		return []string{"spec.scope", "spec.names.kind"}
	case "/PersistentVolumeClaim":
		return []string{"spec.accessModes", "spec.selector", "spec.volumeMode"}
	case "storage.k8s.io/StorageClass":
		return []string{"provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"}
	case "storage.k8s.io/CSIDriver":
		return []string{"spec.attachRequired", "spec.volumeLifecycleModes"}
	case "scheduling.k8s.io/PriorityClass":
		return []string{"value", "preemptionPolicy"}
	case "networking.k8s.io/IngressClass":
		return []string{"spec.controller"}
	case "node.k8s.io/RuntimeClass":
		return []string{"handler"}
	case "/ConfigMap", "/Secret":
		if object.body["immutable"] == true {
			return []string{"type", "immutable", "data", "binaryData", "stringData"}
		}
		return []string{"type"}
	}
	return nil
}

// assignedFields returns the immutable fields that the cluster fills in when a
// manifest leaves them out, so that only two stated values can be told apart.
func assignedFields(object *document) []string {
	switch {
	case object.is("", "Service"):
		return []string{"spec.clusterIP", "spec.loadBalancerClass"}
	case object.is("", "PersistentVolumeClaim"):
		return []string{"spec.storageClassName", "spec.volumeName"}
	}
	return nil
}

func rejections(before, after *document) []rejection {
	if after.isHook() || after.text("metadata", "name") == "" || after.annotated(argo.OptionsAnnotation, "Force=true") {
		return nil
	}
	changed := slices.DeleteFunc(immutableFields(before), func(path string) bool {
		return reflect.DeepEqual(stated(before, path), stated(after, path))
	})
	for _, path := range assignedFields(before) {
		old, next := stated(before, path), stated(after, path)
		if !reflect.DeepEqual(old, next) && (old != nil && next != nil || old == "None" || next == "None") {
			changed = append(changed, path)
		}
	}
	var found []rejection
	if len(changed) > 0 {
		hint := "keep the old value, or have Argo CD delete and recreate the object: annotate it with " + argo.OptionsAnnotation + ": Force=true,Replace=true"
		if holdsState(before) || before.Kind == "CustomResourceDefinition" {
			hint = "keep the old value, or move the data to an object of another name"
		}
		found = append(found, rejection{"changes " + strings.Join(changed, " and ") + ", which the API server will reject in place", hint})
	}
	if before.is("", "PersistentVolumeClaim") && shrinks(before, after) {
		found = append(found, rejection{"requests less storage than before, which the API server will reject", "keep the old size: a volume can only grow"})
	}
	if version := droppedStorageVersion(before, after); version != "" {
		found = append(found, rejection{
			fmt.Sprintf("drops version %s, in which its objects are stored; the API server will reject that", version),
			fmt.Sprintf("first go to a release that has both %s and its successor, rewrite the stored objects, and take %[1]s out of the CRD's status.storedVersions", version),
		})
	}
	return found
}

// stated returns a field without what makes no difference to the API server.
func stated(object *document, path string) any {
	steps := strings.Split(path, ".")
	return withoutDefaults(steps[len(steps)-1], manifest.Get(object.body, steps...))
}

func withoutDefaults(key string, value any) any {
	switch value := value.(type) {
	case map[string]any:
		kept := map[string]any{}
		for name, item := range value {
			if item = withoutDefaults(name, item); item != nil && (key != "volumeClaimTemplates" || name == "metadata" || name == "spec") {
				kept[name] = item
			}
		}
		if len(kept) == 0 {
			return nil
		}
		return kept
	case []any:
		if len(value) == 0 {
			return nil
		}
		kept := make([]any, len(value))
		for i, item := range value {
			kept[i] = withoutDefaults(key, item)
		}
		return kept
	}
	switch fmt.Sprint(key, "=", value) {
	case key + "=", "podManagementPolicy=OrderedReady", "completionMode=NonIndexed", "volumeMode=Filesystem", "type=Opaque",
		"apiGroup=rbac.authorization.k8s.io", "reclaimPolicy=Delete", "volumeBindingMode=Immediate", "attachRequired=true",
		"preemptionPolicy=PreemptLowerPriority":
		return nil
	}
	return value
}

func shrinks(before, after *document) bool {
	size := func(claim *document) (resource.Quantity, error) {
		return resource.ParseQuantity(fmt.Sprint(manifest.Get(claim.body, "spec", "resources", "requests", "storage")))
	}
	old, oldErr := size(before)
	next, nextErr := size(after)
	return oldErr == nil && nextErr == nil && next.Cmp(old) < 0
}

func droppedStorageVersion(before, after *document) string {
	if !before.is("apiextensions.k8s.io", "CustomResourceDefinition") {
		return ""
	}
	for _, version := range manifest.List(before.body, "spec", "versions") {
		name := manifest.String(version, "name")
		kept := slices.ContainsFunc(manifest.List(after.body, "spec", "versions"), func(other any) bool { return manifest.String(other, "name") == name })
		if manifest.Get(version, "storage") == true && !kept {
			return name
		}
	}
	return ""
}
