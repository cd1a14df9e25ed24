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
	group, kind, plural string
	namespaced          bool
	versions            []lifetime
}

// lifetime is the releases, by minor number, that serve one version of a kind.
type lifetime struct {
	version             string
	introduced, removed int // removed is 0 if no removal is planned
	// optIn marks what a server must be told to serve: every alpha, and betas begun after 1.23.
	optIn bool
}

func on(version string, introduced, removed int) lifetime {
	return lifetime{version, introduced, removed, false}
}

func optIn(version string, introduced, removed int) lifetime {
	return lifetime{version, introduced, removed, true}
}

func versions(all ...lifetime) []lifetime { return all }

func builtinKinds() []builtinKind {
	var (
		core        = versions(on("v1", 0, 0))
		webhooks    = versions(on("v1", 16, 0), on("v1beta1", 9, 22))
		validating  = versions(on("v1", 30, 0), optIn("v1beta1", 28, 34), optIn("v1alpha1", 26, 32))
		mutating    = versions(on("v1", 36, 0), optIn("v1beta1", 34, 40), optIn("v1alpha1", 32, 38))
		replicas    = versions(on("v1", 9, 0), on("v1beta2", 8, 16))
		reviews     = versions(on("v1", 6, 0), on("v1beta1", 2, 22))
		flowControl = versions(on("v1", 29, 0), on("v1beta3", 26, 32), on("v1beta2", 23, 29), on("v1beta1", 20, 26), optIn("v1alpha1", 17, 21))
		addresses   = versions(on("v1", 33, 0), optIn("v1beta1", 31, 37), optIn("v1alpha1", 27, 33))
		rbac        = versions(on("v1", 8, 0), on("v1beta1", 6, 22), optIn("v1alpha1", 3, 23))
		podGroups   = versions(optIn("v1beta1", 37, 43), optIn("v1alpha3", 37, 0))
		devices     = versions(on("v1", 34, 0), optIn("v1beta2", 33, 39), optIn("v1beta1", 32, 38), optIn("v1alpha3", 31, 34))
	)
	return []builtinKind{
		{"", "Binding", "bindings", namespaced, core},
		{"", "ComponentStatus", "componentstatuses", clusterScoped, core},
		{"", "ConfigMap", "configmaps", namespaced, versions(on("v1", 2, 0))},
		{"", "Endpoints", "endpoints", namespaced, core},
		{"", "Event", "events", namespaced, core},
		{"", "LimitRange", "limitranges", namespaced, core},
		{"", "Namespace", "namespaces", clusterScoped, core},
		{"", "Node", "nodes", clusterScoped, core},
		{"", "PersistentVolume", "persistentvolumes", clusterScoped, core},
		{"", "PersistentVolumeClaim", "persistentvolumeclaims", namespaced, core},
		{"", "Pod", "pods", namespaced, core},
		{"", "PodTemplate", "podtemplates", namespaced, core},
		{"", "ReplicationController", "replicationcontrollers", namespaced, core},
		{"", "ResourceQuota", "resourcequotas", namespaced, core},
		{"", "Secret", "secrets", namespaced, core},
		{"", "Service", "services", namespaced, core},
		{"", "ServiceAccount", "serviceaccounts", namespaced, core},
		{"admissionregistration.k8s.io", "MutatingAdmissionPolicy", "mutatingadmissionpolicies", clusterScoped, mutating},
		{"admissionregistration.k8s.io", "MutatingAdmissionPolicyBinding", "mutatingadmissionpolicybindings", clusterScoped, mutating},
		{"admissionregistration.k8s.io", "MutatingWebhookConfiguration", "mutatingwebhookconfigurations", clusterScoped, webhooks},
		{"admissionregistration.k8s.io", "ValidatingAdmissionPolicy", "validatingadmissionpolicies", clusterScoped, validating},
		{"admissionregistration.k8s.io", "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings", clusterScoped, validating},
		{"admissionregistration.k8s.io", "ValidatingWebhookConfiguration", "validatingwebhookconfigurations", clusterScoped, webhooks},
		{"apiextensions.k8s.io", "CustomResourceDefinition", "customresourcedefinitions", clusterScoped, versions(on("v1", 16, 0), on("v1beta1", 7, 22))},
		{"apiregistration.k8s.io", "APIService", "apiservices", clusterScoped, versions(on("v1", 10, 0), on("v1beta1", 7, 22))},
		{"apps", "ControllerRevision", "controllerrevisions", namespaced, versions(on("v1", 9, 0), on("v1beta2", 8, 16), on("v1beta1", 7, 16))},
		{"apps", "DaemonSet", "daemonsets", namespaced, replicas},
		{"apps", "Deployment", "deployments", namespaced, versions(on("v1", 9, 0), on("v1beta2", 8, 16), on("v1beta1", 6, 16))},
		{"apps", "ReplicaSet", "replicasets", namespaced, replicas},
		{"apps", "StatefulSet", "statefulsets", namespaced, versions(on("v1", 9, 0), on("v1beta2", 8, 16), on("v1beta1", 5, 16))},
		{"authentication.k8s.io", "SelfSubjectReview", "selfsubjectreviews", clusterScoped, versions(on("v1", 28, 0), optIn("v1beta1", 27, 33), optIn("v1alpha1", 26, 32))},
		{"authentication.k8s.io", "TokenReview", "tokenreviews", clusterScoped, versions(on("v1", 6, 0), on("v1beta1", 4, 22))},
		{"authorization.k8s.io", "LocalSubjectAccessReview", "localsubjectaccessreviews", namespaced, reviews},
		{"authorization.k8s.io", "SelfSubjectAccessReview", "selfsubjectaccessreviews", clusterScoped, reviews},
		{"authorization.k8s.io", "SelfSubjectRulesReview", "selfsubjectrulesreviews", clusterScoped, versions(on("v1", 8, 0), on("v1beta1", 8, 22))},
		{"authorization.k8s.io", "SubjectAccessReview", "subjectaccessreviews", clusterScoped, reviews},
		{"autoscaling", "HorizontalPodAutoscaler", "horizontalpodautoscalers", namespaced, versions(on("v2", 23, 0), on("v1", 2, 0), on("v2beta2", 12, 26), on("v2beta1", 8, 25))},
		{"batch", "CronJob", "cronjobs", namespaced, versions(on("v1", 21, 0), on("v1beta1", 8, 25), optIn("v2alpha1", 5, 21))},
		{"batch", "Job", "jobs", namespaced, versions(on("v1", 2, 0))},
		{"certificates.k8s.io", "CertificateSigningRequest", "certificatesigningrequests", clusterScoped, versions(on("v1", 19, 0), on("v1beta1", 12, 22))},
		{"certificates.k8s.io", "ClusterTrustBundle", "clustertrustbundles", clusterScoped, versions(on("v1", 37, 0), optIn("v1beta1", 33, 40), optIn("v1alpha1", 26, 37))},
		{"certificates.k8s.io", "PodCertificateRequest", "podcertificaterequests", namespaced, versions(on("v1", 37, 0), optIn("v1beta1", 35, 40), optIn("v1alpha1", 34, 35))},
		{"coordination.k8s.io", "Lease", "leases", namespaced, versions(on("v1", 14, 0), on("v1beta1", 12, 22))},
		{"coordination.k8s.io", "LeaseCandidate", "leasecandidates", namespaced, versions(optIn("v1beta1", 33, 39), optIn("v1alpha2", 32, 38))},
		{"discovery.k8s.io", "EndpointSlice", "endpointslices", namespaced, versions(on("v1", 21, 0), on("v1beta1", 16, 25))},
		{"events.k8s.io", "Event", "events", namespaced, versions(on("v1", 19, 0), on("v1beta1", 8, 25))},
		{"extensions", "DaemonSet", "daemonsets", namespaced, versions(on("v1beta1", 1, 16))},
		{"extensions", "Deployment", "deployments", namespaced, versions(on("v1beta1", 1, 16))},
		{"extensions", "Ingress", "ingresses", namespaced, versions(on("v1beta1", 1, 22))},
		{"extensions", "NetworkPolicy", "networkpolicies", namespaced, versions(on("v1beta1", 3, 16))},
		{"extensions", "PodSecurityPolicy", "podsecuritypolicies", clusterScoped, versions(on("v1beta1", 2, 16))},
		{"extensions", "ReplicaSet", "replicasets", namespaced, versions(on("v1beta1", 2, 16))},
		{"flowcontrol.apiserver.k8s.io", "FlowSchema", "flowschemas", clusterScoped, flowControl},
		{"flowcontrol.apiserver.k8s.io", "PriorityLevelConfiguration", "prioritylevelconfigurations", clusterScoped, flowControl},
		{"internal.apiserver.k8s.io", "StorageVersion", "storageversions", clusterScoped, versions(optIn("v1alpha1", 20, 0))},
		{"lifecycle.k8s.io", "Eviction", "evictions", namespaced, versions(optIn("v1alpha1", 37, 43))},
		{"lifecycle.k8s.io", "EvictionRequest", "evictionrequests", namespaced, versions(optIn("v1alpha1", 37, 43))},
		{"networking.k8s.io", "IPAddress", "ipaddresses", clusterScoped, addresses},
		{"networking.k8s.io", "Ingress", "ingresses", namespaced, versions(on("v1", 19, 0), on("v1beta1", 14, 22))},
		{"networking.k8s.io", "IngressClass", "ingressclasses", clusterScoped, versions(on("v1", 19, 0), on("v1beta1", 18, 22))},
		{"networking.k8s.io", "NetworkPolicy", "networkpolicies", namespaced, versions(on("v1", 7, 0))},
		{"networking.k8s.io", "ServiceCIDR", "servicecidrs", clusterScoped, addresses},
		{"node.k8s.io", "RuntimeClass", "runtimeclasses", clusterScoped, versions(on("v1", 20, 0), on("v1beta1", 13, 25), optIn("v1alpha1", 12, 24))},
		{"policy", "PodDisruptionBudget", "poddisruptionbudgets", namespaced, versions(on("v1", 21, 0), on("v1beta1", 5, 25))},
		{"policy", "PodSecurityPolicy", "podsecuritypolicies", clusterScoped, versions(on("v1beta1", 10, 25))},
		{"rbac.authorization.k8s.io", "ClusterRole", "clusterroles", clusterScoped, rbac},
		{"rbac.authorization.k8s.io", "ClusterRoleBinding", "clusterrolebindings", clusterScoped, rbac},
		{"rbac.authorization.k8s.io", "Role", "roles", namespaced, rbac},
		{"rbac.authorization.k8s.io", "RoleBinding", "rolebindings", namespaced, rbac},
		{"resource.k8s.io", "DeviceClass", "deviceclasses", clusterScoped, devices},
		{"resource.k8s.io", "DeviceTaintRule", "devicetaintrules", clusterScoped, versions(on("v1", 37, 0), optIn("v1beta2", 36, 42), optIn("v1alpha3", 33, 39))},
		{"resource.k8s.io", "ResourceClaim", "resourceclaims", namespaced, devices},
		{"resource.k8s.io", "ResourceClaimTemplate", "resourceclaimtemplates", namespaced, devices},
		{"resource.k8s.io", "ResourcePoolStatusRequest", "resourcepoolstatusrequests", clusterScoped, versions(optIn("v1alpha3", 36, 42))},
		{"resource.k8s.io", "ResourceSlice", "resourceslices", clusterScoped, devices},
		{"scheduling.k8s.io", "CompositePodGroup", "compositepodgroups", namespaced, versions(optIn("v1alpha3", 37, 0))},
		{"scheduling.k8s.io", "PodGroup", "podgroups", namespaced, podGroups},
		{"scheduling.k8s.io", "Workload", "workloads", namespaced, podGroups},
		{"scheduling.k8s.io", "PriorityClass", "priorityclasses", clusterScoped, versions(on("v1", 14, 0), on("v1beta1", 11, 22), optIn("v1alpha1", 8, 23))},
		{"storage.k8s.io", "CSIDriver", "csidrivers", clusterScoped, versions(on("v1", 18, 0), on("v1beta1", 14, 22))},
		{"storage.k8s.io", "CSINode", "csinodes", clusterScoped, versions(on("v1", 17, 0), on("v1beta1", 14, 22))},
		{"storage.k8s.io", "CSIStorageCapacity", "csistoragecapacities", namespaced, versions(on("v1", 24, 0), on("v1beta1", 21, 27), optIn("v1alpha1", 19, 24))},
		{"storage.k8s.io", "StorageClass", "storageclasses", clusterScoped, versions(on("v1", 6, 0), on("v1beta1", 4, 22))},
		{"storage.k8s.io", "VolumeAttachment", "volumeattachments", clusterScoped, versions(on("v1", 13, 0), on("v1beta1", 10, 22), optIn("v1alpha1", 9, 24))},
		{"storage.k8s.io", "VolumeAttributesClass", "volumeattributesclasses", clusterScoped, versions(on("v1", 34, 0), optIn("v1beta1", 31, 37), optIn("v1alpha1", 29, 35))},
		{"storagemigration.k8s.io", "StorageVersionMigration", "storageversionmigrations", clusterScoped, versions(on("v1", 37, 0), optIn("v1beta1", 35, 40), optIn("v1alpha1", 30, 35))},
	}
}
