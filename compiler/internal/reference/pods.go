package reference

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
)

// addPods adds what the pods of one template need and provide.
func (f *Facts) addPods(object *model.Object, template *kube.PodTemplate) {
	specPath := template.Field("spec")
	spec := manifest.Get(object.Body(), specPath...)
	var references []Reference
	for _, each := range podFields {
		references = append(references, each.read(spec, specPath)...)
	}
	if template.Spec.ServiceAccountName == "" {
		references = append(references, awaits(serviceAccount, "serviceAccount").read(spec, specPath)...)
	}
	if !template.Spec.HostNetwork {
		references = append(references, Reference{To: ID{GroupKind: podNetwork}, Effect: Blocked, Implied: true})
	}
	if !isAwaited(object) {
		for i := range references {
			references[i].Effect = min(references[i].Effect, Broken)
		}
	}
	f.References = append(f.References, references...)
	f.Selectables = append(f.Selectables, podSelectable(template))
	if !template.Partial {
		f.StrayProbes = append(f.StrayProbes, strayProbes(spec, specPath)...)
	}
	if isNetworkPlugin(object, template) {
		f.Products = append(f.Products, Product{ID: ID{GroupKind: podNetwork}})
	}
}

// StrayProbe is a probe of a port whose name its container does not declare. It always fails.
type StrayProbe struct {
	Port
	Container string
	Declared  []string
}

func strayProbes(spec any, specPath model.Path) []StrayProbe {
	var strays []StrayProbe
	for at, container := range manifest.Matches(spec, "containers.*") {
		declared := allStringsAt(container, "ports.*.name")
		known := slices.Clone(declared)
		for _, probe := range []string{"startupProbe", "readinessProbe", "livenessProbe"} {
			for path, name := range stringsAt(container, probe+".*.port") {
				if !slices.Contains(known, name) && manifest.String(container, "image") != injectedImage {
					known = append(known, name)
					port := Port{name, slices.Concat(specPath, at, path)}
					strays = append(strays, StrayProbe{port, manifest.String(container, "name"), declared})
				}
			}
		}
	}
	return strays
}

// injectedImage marks a container that Istio's injector fills in.
const injectedImage = "auto"

// awaitedKinds are those whose health in Argo CD waits for their pods.
var awaitedKinds = []kube.GroupKind{
	pod, appsDeployment, statefulSet, daemonSet, rollout,
	kind("apps", "ReplicaSet"), kind("batch", "Job"),
	kind("apps.openshift.io", "DeploymentConfig"), kind("serving.knative.dev", "Service"),
	kind("elasticsearch.k8s.elastic.co", "Elasticsearch"),
}

// isAwaited reports whether an object is Healthy only once its pods have started.
func isAwaited(object *model.Object) bool {
	if !slices.Contains(awaitedKinds, kube.KindOf(object)) {
		return false
	}
	spec := manifest.Map(object.Body(), "spec")
	isHealthyAtOnce := kube.KindOf(object) == daemonSet && manifest.String(spec, "updateStrategy", "type") == "OnDelete"
	return spec["replicas"] != int64(0) && !isHealthyAtOnce
}

// chainedPlugins add to a pod network that another plugin provides.
var chainedPlugins = strings.Fields(`istio linkerd kuma consul multus whereabouts sriov`)

// isNetworkPlugin reports whether pods install the CNI configuration of their nodes.
func isNetworkPlugin(object *model.Object, template *kube.PodTemplate) bool {
	if kube.KindOf(object) != daemonSet || !template.Spec.HostNetwork {
		return false
	}
	isChained := containsAny(object.Name, chainedPlugins)
	return !isChained && slices.ContainsFunc(template.Spec.Volumes, func(each corev1.Volume) bool {
		return each.HostPath != nil && strings.Contains(each.HostPath.Path, "cni/net.d")
	})
}

func podSelectable(template *kube.PodTemplate) Selectable {
	selectable := Selectable{
		Kind:   pod,
		Labels: template.Labels,
		Path:   template.Field("metadata", "labels"),
		IsOpen: template.Partial,
	}
	for _, container := range slices.Concat(template.Spec.InitContainers, template.Spec.Containers) {
		selectable.IsOpen = selectable.IsOpen || container.Image == injectedImage
		for _, port := range container.Ports {
			if port.Name != "" {
				selectable.Ports = append(selectable.Ports, port.Name)
			}
		}
	}
	return selectable
}
