package kube

import (
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// GroupKind names a kind in every version of its API.
type GroupKind struct{ Group, Kind string }

// KindOf returns an object's group and kind.
func KindOf(object *model.Object) GroupKind { return GroupKind{object.Group(), object.Kind} }

// podSource says where the objects of a kind describe pods.
type podSource struct {
	// template is a pattern for manifest.Matches, which leads to a pod's metadata and spec.
	template string
	// partial is set when the kind's operator adds containers or settings of its own.
	partial bool
}

// podSources lists the kinds that run pods. To support another, add its line.
var podSources = sync.OnceValue(func() map[GroupKind][]podSource {
	whole := func(template string) podSource { return podSource{template, false} }
	partial := func(template string) podSource { return podSource{template, true} }
	return map[GroupKind][]podSource{
		{"", "Pod"}:                   {whole("")},
		{"", "ReplicationController"}: {whole("spec.template")},
		{"apps", "DaemonSet"}:         {whole("spec.template")},
		{"apps", "Deployment"}:        {whole("spec.template")},
		{"apps", "ReplicaSet"}:        {whole("spec.template")},
		{"apps", "StatefulSet"}:       {whole("spec.template")},
		{"batch", "CronJob"}:          {whole("spec.jobTemplate.spec.template")},
		{"batch", "Job"}:              {whole("spec.template")},

		{"apps.kruise.io", "BroadcastJob"}:        {whole("spec.template")},
		{"apps.kruise.io", "CloneSet"}:            {whole("spec.template")},
		{"apps.kruise.io", "DaemonSet"}:           {whole("spec.template")},
		{"apps.kruise.io", "StatefulSet"}:         {whole("spec.template")},
		{"apps.openshift.io", "DeploymentConfig"}: {whole("spec.template")},
		{"argoproj.io", "Experiment"}:             {whole("spec.templates.*.template")},
		{"argoproj.io", "Rollout"}:                {whole("spec.template")},
		{"batch.volcano.sh", "Job"}:               {whole("spec.tasks.*.template")},
		{"jobset.x-k8s.io", "JobSet"}:             {whole("spec.replicatedJobs.*.template.spec.template")},
		{"keda.sh", "ScaledJob"}:                  {whole("spec.jobTargetRef.template")},
		{"leaderworkerset.x-k8s.io", "LeaderWorkerSet"}: {
			whole("spec.leaderWorkerTemplate.leaderTemplate"),
			whole("spec.leaderWorkerTemplate.workerTemplate"),
		},

		{"actions.github.com", "AutoscalingRunnerSet"}:    {partial("spec.template"), partial("spec.listenerTemplate")},
		{"actions.summerwind.dev", "RunnerSet"}:           {partial("spec.template")},
		{"agones.dev", "Fleet"}:                           {partial("spec.template.spec.template")},
		{"elasticsearch.k8s.elastic.co", "Elasticsearch"}: {partial("spec.nodeSets.*.podTemplate")},
		{"flink.apache.org", "FlinkDeployment"}:           {partial("spec.podTemplate")},
		{"kibana.k8s.elastic.co", "Kibana"}:               {partial("spec.podTemplate")},
		{"kubeflow.org", "MPIJob"}:                        {partial("spec.mpiReplicaSpecs.*.template")},
		{"kubeflow.org", "Notebook"}:                      {partial("spec.template")},
		{"kubeflow.org", "PyTorchJob"}:                    {partial("spec.pytorchReplicaSpecs.*.template")},
		{"kubeflow.org", "TFJob"}:                         {partial("spec.tfReplicaSpecs.*.template")},
		{"serving.knative.dev", "Service"}:                {partial("spec.template")},
		{"ray.io", "RayCluster"}: {
			partial("spec.headGroupSpec.template"),
			partial("spec.workerGroupSpecs.*.template"),
		},
	}
})

// PodTemplate describes pods that an object runs.
type PodTemplate struct {
	corev1.PodTemplateSpec
	// Path leads to the template in the object. It is empty for a Pod.
	Path model.Path
	// Partial is set when an operator adds to the template, so that what it leaves out may still reach the pod.
	Partial bool
}

// Field returns the path of a field of the template, such as "spec", "volumes".
func (t *PodTemplate) Field(steps ...string) model.Path { return slices.Concat(t.Path, steps) }

// RunsPods reports whether objects of this one's kind describe pods. It does not decode the object.
func RunsPods(object *model.Object) bool { return KindOf(object).RunsPods() }

// RunsPods reports whether objects of the kind describe pods.
func (k GroupKind) RunsPods() bool { return podSources()[k] != nil }

// RawPodTemplate is a pod template as it is written, for a caller that needs too little of it to pay for decoding.
type RawPodTemplate struct {
	Body map[string]any
	// Path and Partial are as in PodTemplate.
	Path    model.Path
	Partial bool
}

// RawPodTemplates finds an object's pod templates.
func RawPodTemplates(object *model.Object) []RawPodTemplate {
	var templates []RawPodTemplate
	for _, source := range podSources()[KindOf(object)] {
		for path, value := range manifest.Matches(object.Body(), source.template) {
			if manifest.Map(value, "spec") != nil {
				templates = append(templates, RawPodTemplate{manifest.Map(value), path, source.partial})
			}
		}
	}
	return templates
}

// PodTemplates decodes an object's pod templates, anew on every call. It leaves out one that is malformed.
func PodTemplates(object *model.Object) []*PodTemplate {
	var templates []*PodTemplate
	for _, raw := range RawPodTemplates(object) {
		template := &PodTemplate{Path: raw.Path, Partial: raw.Partial}
		if runtime.DefaultUnstructuredConverter.FromUnstructured(raw.Body, &template.PodTemplateSpec) == nil {
			templates = append(templates, template)
		}
	}
	return templates
}
