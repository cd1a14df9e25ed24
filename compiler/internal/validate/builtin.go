package validate

import (
	"reflect"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	kjson "sigs.k8s.io/json"

	"github.com/garboard/garboard/compiler/model"
)

func (v *Validator) checkBuiltin(root place, o *model.Object) {
	goType := goTypeOf(o)
	if goType == nil {
		v.checkMetadata(root, o)
		return
	}
	v.goTypes.check(root, root.body, goType)
	typed := reflect.New(goType).Interface()
	text := o.JSON
	if _, isCRD := typed.(*apiextensionsv1.CustomResourceDefinition); isCRD {
		typed = &definition{thorough: len(o.JSON) <= fullCheckLimit}
		text = withoutSchemas(root.body)
	}
	if root.malformed || kjson.UnmarshalCaseSensitivePreserveInts(text, typed) != nil {
		return
	}
	if meta, ok := typed.(metav1.Object); ok {
		checkObjectMeta(root.child("metadata"), o, meta)
	}
	checkDecoded(root, typed)
}

// goTypeOf gives nil for a version so old that its type is gone.
func goTypeOf(o *model.Object) reflect.Type {
	switch {
	case o.APIVersion == "apiregistration.k8s.io/v1":
		return reflect.TypeFor[apiService]()
	case o.APIVersion == "apiextensions.k8s.io/v1":
		return reflect.TypeFor[apiextensionsv1.CustomResourceDefinition]()
	case o.Group() == "apiextensions.k8s.io":
		// Helm adds this group to the shared scheme, which must not change a result.
		return nil
	}
	return scheme.Scheme.AllKnownTypes()[kschema.FromAPIVersionAndKind(o.APIVersion, o.Kind)]
}

// checkDecoded makes the checks that the server makes after it has decoded an object.
func checkDecoded(root place, typed any) {
	spec := root.child("spec")
	switch o := typed.(type) {
	case *corev1.Pod:
		checkPodSpec(spec, &o.Spec)
	case *corev1.PodTemplate:
		checkPodTemplate(root.child("template"), &o.Template)
	case *corev1.ReplicationController:
		checkReplicationController(spec, &o.Spec)
	case *appsv1.Deployment:
		checkDeployment(spec, &o.Spec)
	case *appsv1.ReplicaSet:
		checkController(spec, o.Spec.Selector, &o.Spec.Template)
	case *appsv1.DaemonSet:
		checkDaemonSet(spec, &o.Spec)
	case *appsv1.StatefulSet:
		checkStatefulSet(spec, &o.Spec)
	case *batchv1.Job:
		checkJob(root, o)
	case *batchv1.CronJob:
		checkCronJob(root, o)
	case *policyv1.PodDisruptionBudget:
		checkDisruptionBudget(spec, &o.Spec)
	case *autoscalingv1.HorizontalPodAutoscaler:
		checkAutoscalerV1(spec, &o.Spec)
	case *autoscalingv2.HorizontalPodAutoscaler:
		checkAutoscaler(spec, &o.Spec)
	case *schedulingv1.PriorityClass:
		checkPriorityClass(root, o)
	case *corev1.Service:
		checkService(spec, &o.Spec)
	case *corev1.Endpoints: //nolint:staticcheck // Deprecated, but still served.
		checkEndpoints(root, o)
	case *networkingv1.Ingress:
		checkIngress(spec, &o.Spec)
	case *networkingv1.IngressClass:
		checkIngressClass(spec, &o.Spec)
	case *networkingv1.NetworkPolicy:
		checkNetworkPolicy(spec, &o.Spec)
	case *corev1.Namespace:
		checkPodSecurityLabels(root.child("metadata", "labels"), o.Labels)
	case *corev1.ConfigMap:
		checkConfigMap(root, o)
	case *corev1.Secret:
		checkSecret(root, o)
	case *corev1.ResourceQuota:
		checkQuota(spec, &o.Spec)
	case *corev1.LimitRange:
		checkLimitRange(spec, &o.Spec)
	case *corev1.PersistentVolumeClaim:
		checkClaim(spec, &o.Spec)
	case *corev1.PersistentVolume:
		checkPersistentVolume(spec, &o.Spec)
	case *storagev1.StorageClass:
		checkStorageClass(root, o)
	case *rbacv1.Role:
		checkRules(root, o.Rules, true)
	case *rbacv1.ClusterRole:
		checkClusterRole(root, o)
	case *rbacv1.RoleBinding:
		checkBinding(root, o.RoleRef, o.Subjects, true)
	case *rbacv1.ClusterRoleBinding:
		checkBinding(root, o.RoleRef, o.Subjects, false)
	case *admissionv1.ValidatingWebhookConfiguration:
		checkWebhooks(root, o.Webhooks)
	case *admissionv1.MutatingWebhookConfiguration:
		checkMutatingWebhooks(root, o.Webhooks)
	case *apiService:
		checkAPIService(root, o)
	case *definition:
		checkDefinition(root, o)
	}
}
