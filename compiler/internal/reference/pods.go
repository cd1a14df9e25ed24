package reference

import (
	"iter"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/substring"
)

// addPods adds what the pods of one template need and provide.
func (f *Facts) addPods(object *model.Object, template kube.RawPodTemplate) {
	specPath := slices.Concat(template.Path, model.Path{"spec"})
	spec := manifest.Map(template.Body, "spec")
	var references []Reference
	for _, each := range podFields {
		references = append(references, each.read(spec, specPath)...)
	}
	references = append(references, mountedKeys(spec, specPath)...)
	if manifest.String(spec, "serviceAccountName") == "" {
		references = append(references, awaits(serviceAccount, "serviceAccount").read(spec, specPath)...)
	}
	if spec["hostNetwork"] != true {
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
	if isNetworkPlugin(object, spec) {
		f.Products = append(f.Products, Product{ID: ID{GroupKind: podNetwork}})
	}
}

// wholeVolumes are the sources of a volume that has a file for each key, unless it lists items.
var wholeVolumes = []field{names(secret, "secret.secretName"), names(configMap, "configMap.name")}

// mountedKeys returns the keys that containers mount by subPath. For a missing one, they get an empty directory.
func mountedKeys(spec any, specPath model.Path) []Reference {
	var references []Reference
	for mountPath, mount := range inContainers(spec, ".volumeMounts.*") {
		key := manifest.String(mount, "subPath")
		if !plainName.MatchString(key) || strings.Trim(key, ".") == "" || strings.HasPrefix(key, "..") {
			continue
		}
		for volumePath, source := range manifest.Matches(spec, "volumes.*") {
			isMounted := manifest.String(source, "name") == manifest.String(mount, "name")
			if !isMounted || allStringsAt(source, "*.items.*.key") != nil {
				continue
			}
			for _, each := range wholeVolumes {
				for _, reference := range each.read(source, slices.Concat(specPath, volumePath)) {
					reference.Part = key
					reference.PartPath = slices.Concat(specPath, mountPath, model.Path{"subPath"})
					references = append(references, reference)
				}
			}
		}
	}
	return references
}

// StrayProbe is a probe of a port whose name its container does not declare. It always fails.
type StrayProbe struct {
	Port
	Container string
	Declared  []string
}

func strayProbes(spec any, specPath model.Path) []StrayProbe {
	var strays []StrayProbe
	for at, container := range inContainers(spec, "") {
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

// inContainers yields what a pattern, which is empty or starts with a dot, finds in each container and init container.
func inContainers(spec any, pattern string) iter.Seq2[model.Path, any] {
	return func(yield func(model.Path, any) bool) {
		for _, list := range []string{"containers.*", "initContainers.*"} {
			for path, value := range manifest.Matches(spec, list+pattern) {
				if !yield(path, value) {
					return
				}
			}
		}
	}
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

// isNetworkPlugin reports whether the pods of a spec install the CNI configuration of their nodes.
func isNetworkPlugin(object *model.Object, spec map[string]any) bool {
	isChained := substring.ContainsAny(object.Name, chainedPlugins...)
	if kube.KindOf(object) != daemonSet || spec["hostNetwork"] != true || isChained {
		return false
	}
	isConfiguration := func(path string) bool { return strings.Contains(path, "cni/net.d") }
	return slices.ContainsFunc(allStringsAt(spec, "volumes.*.hostPath.path"), isConfiguration)
}

func podSelectable(template kube.RawPodTemplate) Selectable {
	isInjected := slices.Contains(allStringsAt(template.Body, "spec.containers.*.image"), injectedImage)
	return Selectable{
		Kind:   pod,
		Labels: manifest.StringMap(template.Body, "metadata", "labels"),
		Path:   slices.Concat(template.Path, model.Path{"metadata", "labels"}),
		Ports:  allStringsAt(template.Body, "spec.containers.*.ports.*.name", "spec.initContainers.*.ports.*.name"),
		IsOpen: template.Partial || isInjected,
	}
}
