package rules

import (
	"bytes"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	kjson "sigs.k8s.io/json"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
)

// This file holds what several rules ask about the pods of a cluster.

// podsOf returns an object's pod templates, which are shared and must not be changed.
func (p clusterPass) podsOf(item deployment.Item) []*kube.PodTemplate {
	if !kube.RunsPods(item.Object) {
		return nil
	}
	return p.checker.podTemplates.Get(item.Digest, func() []*kube.PodTemplate { return kube.PodTemplates(item.Object) })
}

// decodeAs reads an object as a Go type. It reports false for one that is malformed, which invalid-object reports.
func decodeAs[T any](object *model.Object) (T, bool) {
	var typed T
	err := kjson.UnmarshalCaseSensitivePreserveInts(object.JSON, &typed)
	return typed, err == nil
}

// podContainer is a container with its place in the object.
type podContainer struct {
	*corev1.Container
	path model.Path
	// isInit marks one that ends before the others start, as a sidecar does not.
	isInit bool
}

func containersOf(pod *kube.PodTemplate) []podContainer {
	var all []podContainer
	for i := range pod.Spec.Containers {
		path := pod.Field("spec", "containers", strconv.Itoa(i))
		all = append(all, podContainer{&pod.Spec.Containers[i], path, false})
	}
	for i := range pod.Spec.InitContainers {
		container := &pod.Spec.InitContainers[i]
		path := pod.Field("spec", "initContainers", strconv.Itoa(i))
		all = append(all, podContainer{container, path, container.RestartPolicy == nil})
	}
	return all
}

// field returns the path of one of the container's fields.
func (c podContainer) field(steps ...string) model.Path { return slices.Concat(c.path, steps) }

// podMutators lists the kinds that tell an admission controller to change pods,
// each with text that an object of it has if it does.
var podMutators = map[kube.GroupKind]string{
	{Group: "admissionregistration.k8s.io", Kind: "MutatingAdmissionPolicy"}: "",
	{Group: "kyverno.io", Kind: "ClusterPolicy"}:                             `"mutate"`,
	{Group: "kyverno.io", Kind: "Policy"}:                                    `"mutate"`,
	{Group: "mutations.gatekeeper.sh", Kind: "Assign"}:                       "",
	{Group: "policies.kyverno.io", Kind: "MutatingPolicy"}:                   "",
}

// mayMutatePods reports whether a policy on the cluster changes objects, and mentions one of some fields.
func (p clusterPass) mayMutatePods(fields ...string) bool {
	for item := range p.Deployed() {
		sign, isMutator := podMutators[kube.KindOf(item.Object)]
		mentions := func(text string) bool { return bytes.Contains(item.JSON, []byte(text)) }
		if isMutator && mentions(sign) && slices.ContainsFunc(fields, mentions) {
			return true
		}
	}
	return false
}

// mayGetResources reports whether something besides a known LimitRange may set the requests and limits of a workload.
func (p clusterPass) mayGetResources(workload deployment.Item) bool {
	for item := range p.Deployed() {
		if item.Kind != "VerticalPodAutoscaler" || item.LiveNamespace() != workload.LiveNamespace() {
			continue
		}
		spec := item.Body()["spec"]
		isActive := manifest.String(spec, "updatePolicy", "updateMode") != "Off"
		if isActive && manifest.String(spec, "targetRef", "name") == workload.Name {
			return true
		}
	}
	return p.mayMutatePods("requests", "limits") || p.hasFailureIn(workload.LiveNamespace())
}

// hasFailureIn reports whether a namespace may get objects from a source that could not be rendered.
func (p clusterPass) hasFailureIn(namespace string) bool {
	if p.Cluster.Described {
		return !p.Cluster.Complete
	}
	return slices.ContainsFunc(p.Applications, func(application *deployment.Application) bool {
		return application.Failure != "" && application.Destination.Namespace == namespace
	})
}
