package reference

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/substring"
)

// selectorField is one line of the selectorFields table.
type selectorField struct {
	selects kube.GroupKind
	// selector is the path of a label selector or, in a Service, of plain labels.
	selector string
	// ports is a pattern that leads to the names of ports in what it selects.
	ports string
}

var selectorFields = map[kube.GroupKind]selectorField{
	service:                               {pod, "spec.selector", "spec.ports.*.targetPort"},
	kind("policy", "PodDisruptionBudget"): {pod, "spec.selector", ""},
	kind("networking.k8s.io", "NetworkPolicy"): {pod, "spec.podSelector", "spec.ingress.*.ports.*.port"},
	kind(monitorGroup, "PodMonitor"):           {pod, "spec.selector", "spec.podMetricsEndpoints.*.port"},
	kind(monitorGroup, "ServiceMonitor"):       {service, "spec.selector", "spec.endpoints.*.port"},
}

// runtimeLabels are parts of the keys of labels that controllers put on pods.
var runtimeLabels = strings.Fields(`
	statefulset.kubernetes.io/ apps.kubernetes.io/ batch.kubernetes.io/ job-name controller-uid controller-revision-hash
	pod-template-hash deploymentconfig istio.io/ linkerd.io/`)

// operatorLabels are parts of the keys of labels that only the pods and Services of an operator's making have.
var operatorLabels = strings.Fields(`
	operator.prometheus.io/ alertmanager thanos-ruler gateway.networking.k8s.io/ gateway.envoyproxy.io/
	cnpg.io/ strimzi.io/ k8s.elastic.co/`)

// sidecarPorts are parts of the names of ports that service meshes add to pods.
var sidecarPorts = strings.Fields(`envoy-prom linkerd- dapr-`)

// Selection is an object's choice of pods or Services by their labels.
type Selection struct {
	Kind     kube.GroupKind
	Selector labels.Selector
	Path     model.Path
	// Namespaces is nil for the object's own, and may hold "*".
	Namespaces []string
	Ports      []Port

	labelsPath model.Path
}

// Port is the name of a port that a selection expects of what it selects.
type Port struct {
	Name string
	Path model.Path
}

// Selectable is a Service, or the pods of one template.
type Selectable struct {
	Kind   kube.GroupKind
	Labels labels.Set
	// Path leads to the labels.
	Path model.Path
	// Ports has the names of its ports. IsOpen is set when an operator may add more.
	Ports  []string
	IsOpen bool
}

func selectionsOf(object *model.Object) []Selection {
	field, selects := selectorFields[kube.KindOf(object)]
	if !selects {
		return nil
	}
	body := object.Body()
	path := strings.Split(field.selector, ".")
	labelsPath := append(slices.Clip(path), "matchLabels")
	written := manifest.Map(body, path...)
	if kube.KindOf(object) == service {
		if manifest.String(body, "spec", "type") == "ExternalName" {
			return nil
		}
		labelsPath = path
		written = map[string]any{"matchLabels": written}
	}
	if substring.ContainsAny(strings.Join(keysAt(written, "matchLabels"), " "), operatorLabels...) {
		return nil
	}
	selector := staticSelector(written)
	if selector == nil || selector.Empty() {
		return nil
	}

	selection := Selection{Kind: field.selects, Selector: selector, Path: path, labelsPath: labelsPath}
	selection.Namespaces = manifest.Strings(body, "spec", "namespaceSelector", "matchNames")
	if manifest.Get(body, "spec", "namespaceSelector", "any") == true {
		selection.Namespaces = []string{"*"}
	}
	if field.ports != "" {
		for path, name := range stringsAt(body, field.ports) {
			if !substring.ContainsAny(name, sidecarPorts...) {
				selection.Ports = append(selection.Ports, Port{name, path})
			}
		}
	}
	return []Selection{selection}
}

// staticSelector parses a label selector, less what it asks of runtimeLabels. It returns nil for a malformed one.
func staticSelector(written map[string]any) labels.Selector {
	var decoded metav1.LabelSelector
	if runtime.DefaultUnstructuredConverter.FromUnstructured(written, &decoded) != nil {
		return nil
	}
	maps.DeleteFunc(decoded.MatchLabels, func(key, _ string) bool {
		return substring.ContainsAny(key, runtimeLabels...)
	})
	isRuntime := func(each metav1.LabelSelectorRequirement) bool {
		return substring.ContainsAny(each.Key, runtimeLabels...)
	}
	decoded.MatchExpressions = slices.DeleteFunc(decoded.MatchExpressions, isRuntime)
	selector, err := metav1.LabelSelectorAsSelector(&decoded)
	if err != nil {
		return nil
	}
	return selector
}

func serviceSelectable(object *model.Object) Selectable {
	return Selectable{
		Kind:   service,
		Labels: object.Labels,
		Path:   model.Path{"metadata", "labels"},
		Ports:  allStringsAt(object.Body(), "spec.ports.*.name"),
	}
}

// Noun returns the word for what it selects.
func (s Selection) Noun() string {
	if s.Kind == pod {
		return "pod"
	}
	return s.Kind.Kind
}

// PathOf returns the path at which the selector would state a label.
func (s Selection) PathOf(label string) model.Path { return append(slices.Clip(s.labelsPath), label) }

// reaches reports whether a selection that is made in one namespace looks into another.
func (s Selection) reaches(from, namespace string) bool {
	if s.Namespaces == nil {
		return from == namespace
	}
	return s.Namespaces[0] == "*" || slices.Contains(s.Namespaces, namespace)
}
