package rules

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

var neverHealthy = rule{
	id:       ruleid.NeverHealthy,
	severity: model.Warning,
	summary:  "An object that cannot become Healthy",
	doc: "Such an object holds up every later wave. It finds an autoscaler that aims at a share of a request " +
		"which a container does not make, or whose target cannot be scaled; a claim that waits for a first pod " +
		"when nothing mounts it; a `ReadWriteOncePod` claim that several pods mount; " +
		"and a container that must not run as root and is set to. " +
		"It passes over a kind for which the hub's settings have a health check of their own.",
	object:  checkRootUser,
	cluster: checkHealth,
}

func checkHealth(p clusterPass) {
	for _, item := range p.Items {
		if !item.IsTracked() {
			continue
		}
		var f *finding
		if autoscaler, isAutoscaler := kube.ReadAutoscaler(item.Object); isAutoscaler {
			f = p.checkAutoscaler(item, autoscaler)
		} else if item.Kind == "PersistentVolumeClaim" && item.Group() == "" {
			f = cmp.Or(p.checkUnmountedClaim(item), p.checkContestedClaim(item))
		}
		if f != nil && !p.Hub.Config.HasHealthCheck(item.Object) && !p.Hub.Config.Unreadable {
			p.report(item, *f)
		}
	}
}

// unscalableKinds run pods, and have no scale subresource.
var unscalableKinds = []kube.GroupKind{
	{Group: "apps", Kind: "DaemonSet"}, {Group: "batch", Kind: "CronJob"}, {Group: "batch", Kind: "Job"},
}

func (p clusterPass) checkAutoscaler(item deployment.Item, autoscaler kube.Autoscaler) *finding {
	target, found := p.Find(autoscaler.TargetKind, item.LiveNamespace(), autoscaler.TargetName)
	if !found {
		return nil
	}
	if slices.Contains(unscalableKinds, autoscaler.TargetKind) && item.Kind != "Canary" {
		return &finding{
			path:    model.Path{"spec", "scaleTargetRef", "kind"},
			message: sayf("%s stays Degraded: %s has no replicas to scale", item, target),
			hint:    "remove the autoscaler, or run the pods as a Deployment",
		}
	}
	replicas, isStated := kube.Replicas(target.Object)
	if name := manifest.String(target.Body(), "spec", "workloadRef", "name"); name != "" {
		// A Rollout may take its pods from a Deployment.
		target, found = p.Find(kube.GroupKind{Group: "apps", Kind: "Deployment"}, item.LiveNamespace(), name)
		if !found {
			return nil
		}
	}
	pods := p.podsOf(target)
	if len(pods) != 1 || pods[0].Partial || pods[0].Spec.Resources != nil || isStated && replicas == 0 {
		return nil
	}
	for _, metric := range utilizationMetrics(item.Object) {
		// The LimitRanges are looked up only if they could matter.
		if _, lacks := metric.unmeasured(resourcePolicy{}.size(pods[0])); !lacks {
			continue
		}
		container, lacks := metric.unmeasured(p.resourcePolicies()[item.LiveNamespace()].size(pods[0]))
		if lacks && !p.mayGetResources(target) {
			return &finding{
				path: metric.path,
				message: sayf("%s aims at a share of the %s request, which container %s of %s does not make, "+
					"so Argo CD shows it as Degraded", item, metric.resource, container.Name, target),
				hint: fmt.Sprintf("set resources.requests.%s on that container, or aim at an AverageValue",
					metric.resource),
				notes: noteAt(target, "the container", container.path...),
			}
		}
	}
	return nil
}

// utilizationMetric is a target that is a percentage of a request.
type utilizationMetric struct {
	path     model.Path
	resource corev1.ResourceName
	// container is empty when every container counts.
	container string
}

// unmeasured returns a container that counts, and lacks the request.
func (m utilizationMetric) unmeasured(containers []sizedContainer) (sizedContainer, bool) {
	for _, container := range containers {
		_, hasRequest := container.requests[m.resource]
		if !hasRequest && !container.isInit && (m.container == "" || m.container == container.Name) {
			return container, true
		}
	}
	return sizedContainer{}, false
}

func utilizationMetrics(autoscaler *model.Object) []utilizationMetric {
	body := autoscaler.Body()
	var metrics []utilizationMetric
	add := func(path model.Path, resource, container string) {
		metrics = append(metrics, utilizationMetric{path, corev1.ResourceName(resource), container})
	}
	if autoscaler.Kind == "HorizontalPodAutoscaler" && len(manifest.List(body, "spec", "metrics")) == 0 {
		// That is all that autoscaling/v1 can do, and the default of v2.
		add(model.Path{"spec", "targetCPUUtilizationPercentage"}, "cpu", "")
	}
	for path, source := range manifest.Matches(body, "spec.metrics.*.*") {
		if manifest.Get(source, "target", "averageUtilization") != nil {
			add(path, manifest.String(source, "name"), manifest.String(source, "container"))
		}
	}
	for path, trigger := range manifest.Matches(body, "spec.triggers.*") {
		resource := manifest.String(trigger, "type")
		target := cmp.Or(manifest.String(trigger, "metricType"), manifest.String(trigger, "metadata", "type"))
		if (resource == "cpu" || resource == "memory") && target == "Utilization" {
			add(path, resource, manifest.String(trigger, "metadata", "containerName"))
		}
	}
	return metrics
}

// endsInOrdinal matches the name of a claim that a StatefulSet may adopt.
var endsInOrdinal = regexp.MustCompile(`-\d+$`)

// checkUnmountedClaim finds a claim that is bound only for a pod, when no other object so much as names it.
func (p clusterPass) checkUnmountedClaim(claim deployment.Item) *finding {
	spec := manifest.Map(claim.Body(), "spec")
	if manifest.String(spec, "volumeName") != "" || endsInOrdinal.MatchString(claim.Name) {
		return nil
	}
	class, found := p.storageClassOf(claim)
	if !found || manifest.String(class.Body(), "volumeBindingMode") != "WaitForFirstConsumer" {
		return nil
	}
	for item := range p.Deployed() {
		if item.LiveNamespace() == claim.Namespace && mayMount(p, item, claim.Name) {
			return nil
		}
	}
	if p.hasFailureIn(claim.LiveNamespace()) {
		return nil
	}
	return &finding{
		message: sayf("%s stays Pending, and its Application Progressing: "+
			"%s binds a claim only for a pod, and nothing mounts this one", claim, class),
		hint:  "mount it or remove it, or use a class with  volumeBindingMode: Immediate",
		notes: noteAt(class, "the class", "volumeBindingMode"),
	}
}

// checkContestedClaim finds a claim for one pod, which several lasting pods mount.
func (p clusterPass) checkContestedClaim(claim deployment.Item) *finding {
	if !slices.Contains(manifest.Strings(claim.Body(), "spec", "accessModes"), string(corev1.ReadWriteOncePod)) {
		return nil
	}
	mountsIt := func(pod *kube.PodTemplate) bool { return mounts(pod, claim.Name) }
	pods := 0
	var users []string
	for item := range p.Deployed() {
		isNeighbour := item.LiveNamespace() == claim.LiveNamespace() && item.IsTracked()
		if !isNeighbour || !slices.ContainsFunc(p.podsOf(item), mountsIt) || slices.Contains(users, item.String()) {
			continue
		}
		if count, _, isKnown := p.fewestReplicas(item); isKnown && count > 0 {
			pods += count
			users = append(users, item.String())
		}
	}
	if pods < 2 {
		return nil
	}
	return &finding{
		path: model.Path{"spec", "accessModes"},
		message: sayf("%s is for one pod, but the %d pods of %s mount it, so all but one stay Pending",
			claim, pods, strings.Join(users, " and ")),
		hint: "give each pod a claim of its own, as a StatefulSet's volumeClaimTemplates do, or use ReadWriteMany",
	}
}

// mayMount reports whether an object's pods mount a claim, or it may tell an operator or a program to.
func mayMount(p clusterPass, item deployment.Item, claim string) bool {
	_, isBuiltin := kube.Builtin(item.Group(), item.Kind)
	if !isBuiltin || item.Kind == "ConfigMap" {
		return bytes.Contains(item.JSON, []byte(claim))
	}
	return slices.ContainsFunc(p.podsOf(item), func(pod *kube.PodTemplate) bool {
		isInSettings := slices.ContainsFunc(pod.Spec.Containers, func(container corev1.Container) bool {
			return slices.ContainsFunc(container.Env, func(each corev1.EnvVar) bool { return each.Value == claim })
		})
		return isInSettings || mounts(pod, claim)
	})
}

func mounts(pod *kube.PodTemplate, claim string) bool {
	return slices.ContainsFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool {
		return volume.PersistentVolumeClaim != nil && volume.PersistentVolumeClaim.ClaimName == claim
	})
}

// storageClassOf returns the class that a claim names, or else the default, if the input has it.
func (p clusterPass) storageClassOf(claim deployment.Item) (deployment.Item, bool) {
	if name, isNamed := manifest.Get(claim.Body(), "spec", "storageClassName").(string); isNamed {
		return p.Find(kube.GroupKind{Group: "storage.k8s.io", Kind: "StorageClass"}, "", name)
	}
	for item := range p.Deployed() {
		if item.Kind == "StorageClass" && item.Annotations[defaultStorageAnnotation] == "true" {
			return item, true
		}
	}
	return deployment.Item{}, false
}

// checkRootUser finds a container that the kubelet refuses to start.
func checkRootUser(object *model.Object) []finding {
	if !kube.RunsPods(object) || !bytes.Contains(object.JSON, []byte(`"runAsUser":0`)) {
		return nil
	}
	var found []finding
	for _, pod := range kube.PodTemplates(object) {
		shared := ptr.Deref(pod.Spec.SecurityContext, corev1.PodSecurityContext{})
		for _, container := range containersOf(pod) {
			own := ptr.Deref(container.SecurityContext, corev1.SecurityContext{})
			isRoot := ptr.Equal(cmp.Or(own.RunAsUser, shared.RunAsUser), ptr.To[int64](0))
			if isRoot && ptr.Deref(cmp.Or(own.RunAsNonRoot, shared.RunAsNonRoot), false) {
				found = append(found, finding{
					path: container.field("securityContext", "runAsUser"),
					message: sayf("the pods of %s never start: "+
						"container %s has both runAsUser: 0 and runAsNonRoot: true", object, container.Name),
					hint:   "run it as another user, or give that container  securityContext: {runAsNonRoot: false}",
					unless: func(item deployment.Item) bool { return !item.IsDeployed() },
				})
			}
		}
	}
	return found
}
