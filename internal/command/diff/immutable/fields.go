package immutable

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/manifest"
)

// fixedFields lists, by group and kind, the fields that cannot change once an object exists.
var fixedFields = map[string][]string{
	"/PersistentVolumeClaim": {"spec.accessModes", "spec.selector", "spec.volumeMode"},
	"/PersistentVolume": {
		"spec.volumeMode", "spec.awsElasticBlockStore", "spec.azureDisk", "spec.azureFile", "spec.cephfs",
		"spec.cinder", "spec.csi.driver", "spec.csi.fsType", "spec.csi.readOnly", "spec.csi.volumeAttributes",
		"spec.csi.volumeHandle", "spec.fc", "spec.flexVolume", "spec.gcePersistentDisk", "spec.glusterfs",
		"spec.hostPath", "spec.iscsi", "spec.local", "spec.nfs", "spec.portworxVolume", "spec.rbd",
		"spec.vsphereVolume",
	},
	"/Secret":         {"type"},
	"apps/DaemonSet":  {"spec.selector"},
	"apps/Deployment": {"spec.selector"},
	"apps/ReplicaSet": {"spec.selector"},
	"apps/StatefulSet": {
		"spec.selector", "spec.serviceName", "spec.podManagementPolicy", "spec.volumeClaimTemplates",
	},
	"batch/Job": {"spec.selector", "spec.template", "spec.completionMode", "spec.podFailurePolicy"},

	"apiextensions.k8s.io/CustomResourceDefinition": {"spec.scope", "spec.names.kind"},
	"networking.k8s.io/IngressClass":                {"spec.controller"},
	"node.k8s.io/RuntimeClass":                      {"handler"},
	"rbac.authorization.k8s.io/ClusterRoleBinding":  {"roleRef"},
	"rbac.authorization.k8s.io/RoleBinding":         {"roleRef"},
	"scheduling.k8s.io/PriorityClass":               {"value", "preemptionPolicy"},
	"storage.k8s.io/CSIDriver":                      {"spec.attachRequired", "spec.volumeLifecycleModes"},
	"storage.k8s.io/StorageClass": {
		"provisioner", "parameters", "reclaimPolicy", "volumeBindingMode",
	},
}

// assignedFields are fixed too, but the cluster fills them in when a manifest leaves them out.
// So only two stated values are known to differ.
var assignedFields = map[string][]string{
	"/Service":               {"spec.clusterIP", "spec.loadBalancerClass"},
	"/PersistentVolume":      {"spec.nodeAffinity"},
	"/PersistentVolumeClaim": {"spec.storageClassName", "spec.volumeName"},
}

// defaults are the values that the API server gives to the fields of these names.
var defaults = map[string]string{
	"apiGroup":            "rbac.authorization.k8s.io",
	"attachRequired":      "true",
	"completionMode":      "NonIndexed",
	"podManagementPolicy": "OrderedReady",
	"preemptionPolicy":    "PreemptLowerPriority",
	"readOnly":            "false",
	"reclaimPolicy":       "Delete",
	"type":                "Opaque",
	"volumeBindingMode":   "Immediate",
	"volumeMode":          "Filesystem",
}

const rejectedInPlace = ", which the API server will reject in place"

func changedFields(c change) []Rejection {
	kind := c.Before.Group + "/" + c.Before.Kind
	fixed := fixedFields[kind]
	if c.Before.Is("", "ConfigMap", "Secret") && c.Before.Body["immutable"] == true {
		fixed = slices.Concat(fixed, []string{"immutable", "data", "binaryData", "stringData"})
	}

	var changed []string
	for _, path := range fixed {
		if !reflect.DeepEqual(stated(c.Before, path), stated(c.After, path)) {
			changed = append(changed, path)
		}
	}
	for _, path := range assignedFields[kind] {
		before := stated(c.Before, path)
		after := stated(c.After, path)
		// The cluster never assigns "None", which makes a Service headless.
		comparable := before != nil && after != nil || before == "None" || after == "None"
		if comparable && !reflect.DeepEqual(before, after) {
			changed = append(changed, path)
		}
	}
	if len(changed) == 0 {
		return nil
	}
	return []Rejection{{Message: "changes " + strings.Join(changed, " and ") + rejectedInPlace}}
}

// stated returns a field without what makes no difference to the API server.
func stated(object *hydrated.Document, path string) any {
	steps := strings.Split(path, ".")
	return withoutDefaults(steps[len(steps)-1], manifest.Get(object.Body, steps...))
}

// withoutDefaults returns nil for a value that is empty, or is the default of the field called key.
func withoutDefaults(key string, value any) any {
	switch value := value.(type) {
	case map[string]any:
		kept := map[string]any{}
		for name, item := range value {
			// The server fills in the apiVersion, kind and status of a claim template.
			filledIn := key == "volumeClaimTemplates" && name != "metadata" && name != "spec"
			item = withoutDefaults(name, item)
			if item != nil && !filledIn {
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
	if text := fmt.Sprint(value); text == "" || text == defaults[key] {
		return nil
	}
	return value
}

// leftoverStrategy finds a workload that gives up rolling updates while the rollingUpdate that the server defaulted
// stays on it. An apply removes only the fields that an earlier apply set.
func leftoverStrategy(c change) []Rejection {
	var field string
	switch {
	case c.Before.Is("apps", "Deployment") && c.method == ServerSideApply:
		// Client-side apply clears it, since the field's patch strategy is retainKeys.
		field = "strategy"
		rolling := manifest.Map(c.Before.Body, "spec", field, "rollingUpdate")
		if rolling["maxSurge"] != nil && rolling["maxUnavailable"] != nil {
			return nil
		}
	case c.Before.Is("apps", "StatefulSet") && c.method != Replace:
		// The server defaults rollingUpdate only along with the type.
		field = "updateStrategy"
		if manifest.Get(c.Before.Body, "spec", field) != nil {
			return nil
		}
	default:
		return nil
	}

	rolls := func(object *hydrated.Document) bool {
		strategy := object.Text("spec", field, "type")
		return strategy == "" || strategy == "RollingUpdate"
	}
	if !rolls(c.Before) || rolls(c.After) {
		return nil
	}
	return []Rejection{{
		Message: fmt.Sprintf("changes spec.%s.type while the defaulted rollingUpdate stays%s", field, rejectedInPlace),
		Hint:    "for one sync, annotate it with " + argo.OptionsAnnotation + ": Replace=true, which keeps its UID",
	}}
}

// replacedAssignments finds an object that loses a fixed field when its manifest replaces the whole of it.
func replacedAssignments(c change) []Rejection {
	var lost string
	switch {
	case c.method != Replace:
		return nil
	case c.After.Is("batch", "Job") && manifest.Get(c.After.Body, "spec", "selector") == nil:
		lost = "spec.selector"
	case c.After.Is("", "PersistentVolumeClaim") && c.After.Text("spec", "volumeName") == "":
		lost = "spec.volumeName"
	default:
		return nil
	}
	return []Rejection{{
		Message: "would lose the " + lost + " that the cluster gave it, under Replace=true" + rejectedInPlace,
		Hint:    "take the sync option Replace=true off it, and off its Application",
	}}
}
