package kube

// The releases, by minor number, that the table of kinds describes.
const (
	oldestMinor = 16
	newestMinor = 37
)

const (
	namespaced    = true
	clusterScoped = false
)

// builtinKind is a kind with each version in which it has been served, newest first.
type builtinKind struct {
	kind, plural string
	namespaced   bool
	versions     []lifetime
}

// lifetime is the releases, by minor number, that serve one version of a kind.
type lifetime struct {
	version             string
	introduced, removed int // removed is 0 if no removal is planned
	// optIn marks what a server must be told to serve: every alpha, and betas begun after 1.23.
	optIn bool
}

func served(version string, introduced, removed int) lifetime {
	return lifetime{version, introduced, removed, false}
}

func optIn(version string, introduced, removed int) lifetime {
	return lifetime{version, introduced, removed, true}
}

func versions(all ...lifetime) []lifetime { return all }

// builtinKinds returns the kinds of each API group.
func builtinKinds() map[string][]builtinKind {
	var (
		core        = versions(served("v1", 0, 0))
		webhooks    = versions(served("v1", 16, 0), served("v1beta1", 9, 22))
		validating  = versions(served("v1", 30, 0), optIn("v1beta1", 28, 34), optIn("v1alpha1", 26, 32))
		mutating    = versions(served("v1", 36, 0), optIn("v1beta1", 34, 40), optIn("v1alpha1", 32, 38))
		replicas    = versions(served("v1", 9, 0), served("v1beta2", 8, 16))
		reviews     = versions(served("v1", 6, 0), served("v1beta1", 2, 22))
		flowControl = versions(
			served("v1", 29, 0),
			served("v1beta3", 26, 32),
			served("v1beta2", 23, 29),
			served("v1beta1", 20, 26),
			optIn("v1alpha1", 17, 21),
		)
		addresses = versions(served("v1", 33, 0), optIn("v1beta1", 31, 37), optIn("v1alpha1", 27, 33))
		rbac      = versions(served("v1", 8, 0), served("v1beta1", 6, 22), optIn("v1alpha1", 3, 23))
		podGroups = versions(optIn("v1beta1", 37, 43), optIn("v1alpha3", 37, 0))
		devices   = versions(
			served("v1", 34, 0),
			optIn("v1beta2", 33, 39),
			optIn("v1beta1", 32, 38),
			optIn("v1alpha3", 31, 34),
		)
	)
	return map[string][]builtinKind{
		"": {
			{"Binding", "bindings", namespaced, core},
			{"ComponentStatus", "componentstatuses", clusterScoped, core},
			{"ConfigMap", "configmaps", namespaced, versions(served("v1", 2, 0))},
			{"Endpoints", "endpoints", namespaced, core},
			{"Event", "events", namespaced, core},
			{"LimitRange", "limitranges", namespaced, core},
			{"Namespace", "namespaces", clusterScoped, core},
			{"Node", "nodes", clusterScoped, core},
			{"PersistentVolume", "persistentvolumes", clusterScoped, core},
			{"PersistentVolumeClaim", "persistentvolumeclaims", namespaced, core},
			{"Pod", "pods", namespaced, core},
			{"PodTemplate", "podtemplates", namespaced, core},
			{"ReplicationController", "replicationcontrollers", namespaced, core},
			{"ResourceQuota", "resourcequotas", namespaced, core},
			{"Secret", "secrets", namespaced, core},
			{"Service", "services", namespaced, core},
			{"ServiceAccount", "serviceaccounts", namespaced, core},
		},
		"admissionregistration.k8s.io": {
			{"MutatingAdmissionPolicy", "mutatingadmissionpolicies", clusterScoped, mutating},
			{"MutatingAdmissionPolicyBinding", "mutatingadmissionpolicybindings", clusterScoped, mutating},
			{"MutatingWebhookConfiguration", "mutatingwebhookconfigurations", clusterScoped, webhooks},
			{"ValidatingAdmissionPolicy", "validatingadmissionpolicies", clusterScoped, validating},
			{"ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings", clusterScoped, validating},
			{"ValidatingWebhookConfiguration", "validatingwebhookconfigurations", clusterScoped, webhooks},
		},
		"apiextensions.k8s.io": {
			{"CustomResourceDefinition", "customresourcedefinitions", clusterScoped, versions(
				served("v1", 16, 0), served("v1beta1", 7, 22),
			)},
		},
		"apiregistration.k8s.io": {
			{"APIService", "apiservices", clusterScoped, versions(served("v1", 10, 0), served("v1beta1", 7, 22))},
		},
		"apps": {
			{"ControllerRevision", "controllerrevisions", namespaced, versions(
				served("v1", 9, 0), served("v1beta2", 8, 16), served("v1beta1", 7, 16),
			)},
			{"DaemonSet", "daemonsets", namespaced, replicas},
			{"Deployment", "deployments", namespaced, versions(
				served("v1", 9, 0), served("v1beta2", 8, 16), served("v1beta1", 6, 16),
			)},
			{"ReplicaSet", "replicasets", namespaced, replicas},
			{"StatefulSet", "statefulsets", namespaced, versions(
				served("v1", 9, 0), served("v1beta2", 8, 16), served("v1beta1", 5, 16),
			)},
		},
		"authentication.k8s.io": {
			{"SelfSubjectReview", "selfsubjectreviews", clusterScoped, versions(
				served("v1", 28, 0), optIn("v1beta1", 27, 33), optIn("v1alpha1", 26, 32),
			)},
			{"TokenReview", "tokenreviews", clusterScoped, versions(served("v1", 6, 0), served("v1beta1", 4, 22))},
		},
		"authorization.k8s.io": {
			{"LocalSubjectAccessReview", "localsubjectaccessreviews", namespaced, reviews},
			{"SelfSubjectAccessReview", "selfsubjectaccessreviews", clusterScoped, reviews},
			{"SelfSubjectRulesReview", "selfsubjectrulesreviews", clusterScoped, versions(
				served("v1", 8, 0), served("v1beta1", 8, 22),
			)},
			{"SubjectAccessReview", "subjectaccessreviews", clusterScoped, reviews},
		},
		"autoscaling": {
			{"HorizontalPodAutoscaler", "horizontalpodautoscalers", namespaced, versions(
				served("v2", 23, 0), served("v1", 2, 0), served("v2beta2", 12, 26), served("v2beta1", 8, 25),
			)},
		},
		"batch": {
			{"CronJob", "cronjobs", namespaced, versions(
				served("v1", 21, 0), served("v1beta1", 8, 25), optIn("v2alpha1", 5, 21),
			)},
			{"Job", "jobs", namespaced, versions(served("v1", 2, 0))},
		},
		"certificates.k8s.io": {
			{"CertificateSigningRequest", "certificatesigningrequests", clusterScoped, versions(
				served("v1", 19, 0), served("v1beta1", 12, 22),
			)},
			{"ClusterTrustBundle", "clustertrustbundles", clusterScoped, versions(
				served("v1", 37, 0), optIn("v1beta1", 33, 40), optIn("v1alpha1", 26, 37),
			)},
			{"PodCertificateRequest", "podcertificaterequests", namespaced, versions(
				served("v1", 37, 0), optIn("v1beta1", 35, 40), optIn("v1alpha1", 34, 35),
			)},
		},
		"coordination.k8s.io": {
			{"Lease", "leases", namespaced, versions(served("v1", 14, 0), served("v1beta1", 12, 22))},
			{"LeaseCandidate", "leasecandidates", namespaced, versions(
				optIn("v1beta1", 33, 39), optIn("v1alpha2", 32, 38),
			)},
		},
		"discovery.k8s.io": {
			{"EndpointSlice", "endpointslices", namespaced, versions(served("v1", 21, 0), served("v1beta1", 16, 25))},
		},
		"events.k8s.io": {
			{"Event", "events", namespaced, versions(served("v1", 19, 0), served("v1beta1", 8, 25))},
		},
		"extensions": {
			{"DaemonSet", "daemonsets", namespaced, versions(served("v1beta1", 1, 16))},
			{"Deployment", "deployments", namespaced, versions(served("v1beta1", 1, 16))},
			{"Ingress", "ingresses", namespaced, versions(served("v1beta1", 1, 22))},
			{"NetworkPolicy", "networkpolicies", namespaced, versions(served("v1beta1", 3, 16))},
			{"PodSecurityPolicy", "podsecuritypolicies", clusterScoped, versions(served("v1beta1", 2, 16))},
			{"ReplicaSet", "replicasets", namespaced, versions(served("v1beta1", 2, 16))},
		},
		"flowcontrol.apiserver.k8s.io": {
			{"FlowSchema", "flowschemas", clusterScoped, flowControl},
			{"PriorityLevelConfiguration", "prioritylevelconfigurations", clusterScoped, flowControl},
		},
		"internal.apiserver.k8s.io": {
			{"StorageVersion", "storageversions", clusterScoped, versions(optIn("v1alpha1", 20, 0))},
		},
		"lifecycle.k8s.io": {
			{"Eviction", "evictions", namespaced, versions(optIn("v1alpha1", 37, 43))},
			{"EvictionRequest", "evictionrequests", namespaced, versions(optIn("v1alpha1", 37, 43))},
		},
		"networking.k8s.io": {
			{"IPAddress", "ipaddresses", clusterScoped, addresses},
			{"Ingress", "ingresses", namespaced, versions(served("v1", 19, 0), served("v1beta1", 14, 22))},
			{"IngressClass", "ingressclasses", clusterScoped, versions(served("v1", 19, 0), served("v1beta1", 18, 22))},
			{"NetworkPolicy", "networkpolicies", namespaced, versions(served("v1", 7, 0))},
			{"ServiceCIDR", "servicecidrs", clusterScoped, addresses},
		},
		"node.k8s.io": {
			{"RuntimeClass", "runtimeclasses", clusterScoped, versions(
				served("v1", 20, 0), served("v1beta1", 13, 25), optIn("v1alpha1", 12, 24),
			)},
		},
		"policy": {
			{"PodDisruptionBudget", "poddisruptionbudgets", namespaced, versions(
				served("v1", 21, 0), served("v1beta1", 5, 25),
			)},
			{"PodSecurityPolicy", "podsecuritypolicies", clusterScoped, versions(served("v1beta1", 10, 25))},
		},
		"rbac.authorization.k8s.io": {
			{"ClusterRole", "clusterroles", clusterScoped, rbac},
			{"ClusterRoleBinding", "clusterrolebindings", clusterScoped, rbac},
			{"Role", "roles", namespaced, rbac},
			{"RoleBinding", "rolebindings", namespaced, rbac},
		},
		"resource.k8s.io": {
			{"DeviceClass", "deviceclasses", clusterScoped, devices},
			{"DeviceTaintRule", "devicetaintrules", clusterScoped, versions(
				served("v1", 37, 0), optIn("v1beta2", 36, 42), optIn("v1alpha3", 33, 39),
			)},
			{"ResourceClaim", "resourceclaims", namespaced, devices},
			{"ResourceClaimTemplate", "resourceclaimtemplates", namespaced, devices},
			{"ResourcePoolStatusRequest", "resourcepoolstatusrequests", clusterScoped, versions(
				optIn("v1alpha3", 36, 42),
			)},
			{"ResourceSlice", "resourceslices", clusterScoped, devices},
		},
		"scheduling.k8s.io": {
			{"CompositePodGroup", "compositepodgroups", namespaced, versions(optIn("v1alpha3", 37, 0))},
			{"PodGroup", "podgroups", namespaced, podGroups},
			{"Workload", "workloads", namespaced, podGroups},
			{"PriorityClass", "priorityclasses", clusterScoped, versions(
				served("v1", 14, 0), served("v1beta1", 11, 22), optIn("v1alpha1", 8, 23),
			)},
		},
		"storage.k8s.io": {
			{"CSIDriver", "csidrivers", clusterScoped, versions(served("v1", 18, 0), served("v1beta1", 14, 22))},
			{"CSINode", "csinodes", clusterScoped, versions(served("v1", 17, 0), served("v1beta1", 14, 22))},
			{"CSIStorageCapacity", "csistoragecapacities", namespaced, versions(
				served("v1", 24, 0), served("v1beta1", 21, 27), optIn("v1alpha1", 19, 24),
			)},
			{"StorageClass", "storageclasses", clusterScoped, versions(served("v1", 6, 0), served("v1beta1", 4, 22))},
			{"VolumeAttachment", "volumeattachments", clusterScoped, versions(
				served("v1", 13, 0), served("v1beta1", 10, 22), optIn("v1alpha1", 9, 24),
			)},
			{"VolumeAttributesClass", "volumeattributesclasses", clusterScoped, versions(
				served("v1", 34, 0), optIn("v1beta1", 31, 37), optIn("v1alpha1", 29, 35),
			)},
		},
		"storagemigration.k8s.io": {
			{"StorageVersionMigration", "storageversionmigrations", clusterScoped, versions(
				served("v1", 37, 0), optIn("v1beta1", 35, 40), optIn("v1alpha1", 30, 35),
			)},
		},
	}
}
