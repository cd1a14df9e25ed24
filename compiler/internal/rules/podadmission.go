package rules

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	podsecurity "k8s.io/pod-security-admission/api"
	podchecks "k8s.io/pod-security-admission/policy"
	"k8s.io/utils/ptr"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

var podAdmission = rule{
	id:       ruleid.PodAdmission,
	severity: model.Warning,
	summary:  "A pod that its namespace's Pod Security level, quota or limits refuse",
	doc: "The API server accepts the workload and then refuses its pods, so the sync succeeds and nothing runs. " +
		"The level comes from the Namespace's `pod-security.kubernetes.io/enforce` label or from " +
		"`managedNamespaceMetadata`, and Kubernetes' own checks apply it. " +
		"A ResourceQuota needs every container to state what it counts, unless a LimitRange has a default, " +
		"and must have room for the fewest replicas of all workloads together. " +
		"It stays quiet about fields that an operator, a mutating policy or a VerticalPodAutoscaler may fill in.",
	cluster: checkAdmission,
}

func checkAdmission(p clusterPass) {
	levels := p.enforcedLevels()
	budgets := p.resourcePolicies()
	for i, item := range p.Items {
		level, isEnforced := levels[item.LiveNamespace()]
		budget, isBudgeted := budgets[item.LiveNamespace()]
		if !isEnforced && !isBudgeted || !item.IsDeployed() {
			continue
		}
		if isEnforced && kube.RunsPods(item.Object) {
			checkPodSecurity(p, item, level)
		}
		if _, isCopy := p.EarlierCopy(i); isBudgeted && !isCopy {
			checkResources(p, item, budget)
		}
	}
}

// enforcedLevel is the Pod Security level of a namespace, with the label that sets it.
type enforcedLevel struct {
	podsecurity.LevelVersion
	origin model.Origin
	label  model.Path
}

// enforcedLevels returns the levels by namespace, for those that refuse anything.
func (p clusterPass) enforcedLevels() map[string]enforcedLevel {
	levels := map[string]enforcedLevel{}
	isPrivileged := map[string]bool{}
	add := func(namespace string, labels map[string]string, origin model.Origin, path ...string) {
		level, err := podsecurity.ParseLevel(labels[podsecurity.EnforceLevelLabel])
		if err != nil {
			return
		}
		isPrivileged[namespace] = isPrivileged[namespace] || level == podsecurity.LevelPrivileged
		version, err := podsecurity.ParseVersion(labels[podsecurity.EnforceVersionLabel])
		if err != nil || version.Latest() {
			version = podsecurity.MajorMinorVersion(1, p.Cluster.Kinds.Version.OrNewest().Minor)
		}
		label := append(slices.Clip(path), podsecurity.EnforceLevelLabel)
		levels[namespace] = enforcedLevel{podsecurity.LevelVersion{Level: level, Version: version}, origin, label}
	}
	for _, application := range p.Applications {
		path := model.Path{"spec", "syncPolicy", "managedNamespaceMetadata", "labels"}
		labels := manifest.StringMap(application.Body(), path...)
		if labels != nil && argo.CreatesNamespace(application.Object) {
			add(application.Destination.Namespace, labels, application.Origin, path...)
		}
	}
	for item := range p.Deployed() {
		if item.Kind == "Namespace" && item.Group() == "" {
			add(item.Name, item.Labels, item.Origin, "metadata", "labels")
		}
	}
	// Where two sources disagree, the milder may be the one that holds.
	maps.DeleteFunc(levels, func(namespace string, _ enforcedLevel) bool { return isPrivileged[namespace] })
	return levels
}

// securityQuestion asks what a level refuses in an object.
type securityQuestion struct {
	object model.Digest
	level  podsecurity.LevelVersion
}

// securityViolation is what a level refuses in one pod template.
type securityViolation struct {
	path    model.Path
	details []string
	// breaksBaseline is set if the pod states something that is forbidden, and does not only leave something out.
	breaksBaseline bool
}

func checkPodSecurity(p clusterPass, item deployment.Item, level enforcedLevel) {
	question := securityQuestion{item.Digest, level.LevelVersion}
	violations := p.checker.violations.Get(question, func() []securityViolation {
		return securityViolations(kube.PodTemplates(item.Object), level.LevelVersion)
	})
	for _, violation := range violations {
		if !violation.breaksBaseline && (p.mayMutatePods("securityContext") || p.isOpenShift()) {
			continue
		}
		needed := podsecurity.LevelBaseline
		if violation.breaksBaseline {
			needed = podsecurity.LevelPrivileged
		}
		p.report(item, finding{
			path: violation.path,
			message: sayf("namespace %s enforces the Pod Security level %s, which refuses the pods of %s: %s",
				item.LiveNamespace(), level.Level, item, strings.Join(violation.details, "; ")),
			hint: fmt.Sprintf("change the pod, or run it in a namespace with the label  %s: %s",
				podsecurity.EnforceLevelLabel, needed),
			notes: []model.Note{{Message: "the level", Position: level.origin.At(level.label...)}},
		})
	}
}

// isOpenShift reports whether the cluster seems to be one that gives each pod a restricted security context.
func (p clusterPass) isOpenShift() bool {
	for item := range p.Deployed() {
		if strings.HasSuffix(item.Group(), ".openshift.io") {
			return true
		}
	}
	return false
}

var securityChecks = sync.OnceValue(func() podchecks.Evaluator {
	evaluator, _ := podchecks.NewEvaluator(podchecks.DefaultChecks(), nil) // it fails only on malformed checks
	return evaluator
})

// securityViolations changes the templates, as the API server would before it admits a pod.
func securityViolations(pods []*kube.PodTemplate, level podsecurity.LevelVersion) []securityViolation {
	baseline := podsecurity.LevelVersion{Level: podsecurity.LevelBaseline, Version: level.Version}
	var violations []securityViolation
	for _, pod := range pods {
		for i, volume := range pod.Spec.Volumes {
			if volume.VolumeSource == (corev1.VolumeSource{}) {
				pod.Spec.Volumes[i].EmptyDir = &corev1.EmptyDirVolumeSource{}
			}
		}
		details := refusals(pod, baseline)
		violation := securityViolation{path: forbiddenField(pod), details: details, breaksBaseline: details != nil}
		if !pod.Partial {
			violation.details = refusals(pod, level)
		}
		if violation.details != nil {
			violations = append(violations, violation)
		}
	}
	return violations
}

func refusals(pod *kube.PodTemplate, level podsecurity.LevelVersion) []string {
	var details []string
	for _, result := range securityChecks().EvaluatePod(level, &pod.ObjectMeta, &pod.Spec) {
		if !result.Allowed {
			details = append(details, strings.TrimSuffix(result.ForbiddenReason+" ("+result.ForbiddenDetail+")", " ()"))
		}
	}
	return details
}

// forbiddenField guesses the field at fault, since Kubernetes' checks name it only in prose.
func forbiddenField(pod *kube.PodTemplate) model.Path {
	hostPath := slices.IndexFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool { return volume.HostPath != nil })
	switch {
	case pod.Spec.HostNetwork:
		return pod.Field("spec", "hostNetwork")
	case pod.Spec.HostPID:
		return pod.Field("spec", "hostPID")
	case pod.Spec.HostIPC:
		return pod.Field("spec", "hostIPC")
	case hostPath >= 0:
		return pod.Field("spec", "volumes", strconv.Itoa(hostPath), "hostPath")
	}
	for _, container := range containersOf(pod) {
		if context := container.SecurityContext; context != nil && ptr.Deref(context.Privileged, false) {
			return container.field("securityContext", "privileged")
		}
	}
	return pod.Field("spec")
}
