package reference

import (
	"slices"

	"github.com/garboard/garboard/internal/kube"
)

// podFields lists the names in a pod's spec. Each keeps the pod from starting, unless it says otherwise.
var podFields = slices.Concat(
	[]field{
		awaits(serviceAccount, "serviceAccountName"),
		awaits(priorityClass, "priorityClassName"),
		awaits(runtimeClass, "runtimeClassName"),
		names(secret, "imagePullSecrets.*.name"),
		awaits(secret, "volumes.*.secret.secretName").part("items.*.key"),
		awaits(configMap, "volumes.*.configMap.name").part("items.*.key"),
		awaits(secret, "volumes.*.projected.sources.*.secret.name").part("items.*.key"),
		awaits(configMap, "volumes.*.projected.sources.*.configMap.name").part("items.*.key"),
		awaits(claim, "volumes.*.persistentVolumeClaim.claimName"),
		awaits(storageClass, "volumes.*.ephemeral.volumeClaimTemplate.spec.storageClassName"),
		awaits(csiDriver, "volumes.*.csi.driver"),
		awaits(secret, "volumes.*.csi.nodePublishSecretRef.name"),
		awaits(secretProviderClass, "volumes.*.csi.volumeAttributes.secretProviderClass"),
		awaits(secret, "volumes.*.azureFile.secretName"),
	},
	environmentOf("containers.*"),
	environmentOf("initContainers.*"),
)

func environmentOf(container string) []field {
	return []field{
		awaits(secret, container+".env.*.valueFrom.secretKeyRef.name").part("key"),
		awaits(configMap, container+".env.*.valueFrom.configMapKeyRef.name").part("key"),
		awaits(secret, container+".envFrom.*.secretRef.name"),
		awaits(configMap, container+".envFrom.*.configMapRef.name"),
	}
}

// fields lists the names in each kind, apart from those in its pods. Use awaits only for a kind
// that has a health check in Argo CD, and that fails it while the named object is missing.
var fields = map[kube.GroupKind][]field{
	serviceAccount: {mayName(secret, "imagePullSecrets.*.name")},
	secret:         {names(serviceAccount, "@kubernetes.io/service-account.name")},
	claim:          {awaits(volume, "spec.volumeName")},
	volume:         {{to: claim, name: "spec.claimRef.name", hasNamespace: true, effect: Optional}},
	statefulSet:    {mayName(service, "spec.serviceName")},
	storageClass:   {mayName(csiDriver, "provisioner")},

	kind(rbacGroup, "RoleBinding"):        bindingFields,
	kind(rbacGroup, "ClusterRoleBinding"): bindingFields,
	autoscaler:                            {awaits(appsDeployment, "spec.scaleTargetRef.name").typed()},
	apiService:                            {awaits(service, "spec.service.name").namespaced().part("port")},

	kind(webhookGroup, "MutatingWebhookConfiguration"):     webhookFields,
	kind(webhookGroup, "ValidatingWebhookConfiguration"):   webhookFields,
	kind(webhookGroup, "ValidatingAdmissionPolicyBinding"): {names(admissionPolicy, "spec.policyName")},

	ingress: {
		awaits(ingressClass, "spec.ingressClassName"),
		names(service, "spec.defaultBackend.service.name").part("port.*"),
		names(service, "spec.rules.*.http.paths.*.backend.service.name").part("port.*"),
		names(secret, "spec.tls.*.secretName"),
		names(issuer, "@cert-manager.io/issuer").unless("@cert-manager.io/issuer-kind"),
		names(clusterIssuer, "@cert-manager.io/cluster-issuer"),
	},
	gateway: {
		awaits(gatewayClass, "spec.gatewayClassName"),
		names(secret, "spec.listeners.*.tls.certificateRefs.*.name").typed().namespaced(),
		names(issuer, "@cert-manager.io/issuer").unless("@cert-manager.io/issuer-kind"),
		names(clusterIssuer, "@cert-manager.io/cluster-issuer"),
	},
	kind(gatewayGroup, "HTTPRoute"): routeFields(awaits),
	kind(gatewayGroup, "GRPCRoute"): routeFields(awaits),
	kind(gatewayGroup, "TLSRoute"):  routeFields(names),
	kind(gatewayGroup, "TCPRoute"):  routeFields(names),
	kind(gatewayGroup, "UDPRoute"):  routeFields(names),
	kind(gatewayGroup, "BackendTLSPolicy"): {
		names(service, "spec.targetRefs.*.name").typed().part("sectionName"),
		names(configMap, "spec.validation.caCertificateRefs.*.name").typed(),
	},
	kind("route.openshift.io", "Route"): {
		names(service, "spec.to.name"),
		names(service, "spec.alternateBackends.*.name"),
	},
	kind("traefik.io", "IngressRoute"): {
		names(service, "spec.routes.*.services.*.name").typed().namespaced().part("port"),
		names(secret, "spec.tls.secretName"),
	},
	kind("networking.istio.io", "VirtualService"): {
		names(service, "spec.*.*.route.*.destination.host").located(splitHost).part("port.number"),
	},
	kind("elbv2.k8s.aws", "TargetGroupBinding"): {names(service, "spec.serviceRef.name").part("port")},

	certificate: {awaits(issuer, "spec.issuerRef.name").typed()},
	issuer: {
		awaits(secret, "spec.ca.secretName"),
		calls("spec.vault.server"),
		names(secret, "spec.acme.solvers.*.dns01.*.apiTokenSecretRef.name").part("key"),
		names(secret, "spec.acme.solvers.*.dns01.*.secretAccessKeySecretRef.name").part("key"),
	},
	clusterIssuer: {
		// It reads Secrets from the namespace of cert-manager, which nearly always has that name.
		{to: secret, name: "spec.ca.secretName", effect: Blocked, locate: inNamespace("cert-manager"), implied: true},
		calls("spec.vault.server"),
	},
	kind(storeGroup, "ExternalSecret"): {
		awaits(store, "spec.secretStoreRef.name").typed(),
		awaits(store, "spec.data.*.sourceRef.storeRef.name").typed(),
		awaits(store, "spec.dataFrom.*.sourceRef.storeRef.name").typed(),
		awaits(configMap, "spec.target.template.templateFrom.*.configMap.name").part("items.*.key"),
	},
	kind(storeGroup, "ClusterExternalSecret"): {names(store, "spec.externalSecretSpec.secretStoreRef.name").typed()},
	kind(storeGroup, "PushSecret"): {
		awaits(store, "spec.secretStoreRefs.*.name").typed(),
		awaits(secret, "spec.selector.secret.name"),
	},
	store:        storeFields,
	clusterStore: storeFields,

	rollout: {
		awaits(appsDeployment, "spec.workloadRef.name").typed(),
		awaits(service, "spec.strategy.*.activeService"),
		awaits(service, "spec.strategy.*.previewService"),
		awaits(service, "spec.strategy.*.stableService"),
		awaits(service, "spec.strategy.*.canaryService"),
		mayName(analysisTemplate, "spec.strategy.canary.analysis.templates.*.templateName"),
		mayName(analysisTemplate, "spec.strategy.canary.steps.*.analysis.templates.*.templateName"),
	},
	kind("keda.sh", "ScaledObject"): {
		awaits(appsDeployment, "spec.scaleTargetRef.name").typed(),
		names(triggerAuth, "spec.triggers.*.authenticationRef.name").typed(),
	},
	kind("keda.sh", "ScaledJob"): {names(triggerAuth, "spec.triggers.*.authenticationRef.name").typed()},
	triggerAuth:                  {names(secret, "spec.secretTargetRef.*.name").part("key")},

	kind("autoscaling.k8s.io", "VerticalPodAutoscaler"): {names(appsDeployment, "spec.targetRef.name").typed()},

	kind("karpenter.sh", "NodePool"): {names(nodeClass, "spec.template.spec.nodeClassRef.name").typed()},

	kind(monitorGroup, "Prometheus"):     prometheusFields(awaits),
	kind(monitorGroup, "Alertmanager"):   prometheusFields(names),
	kind(monitorGroup, "ServiceMonitor"): scrapeFields("spec.endpoints.*"),
	kind(monitorGroup, "PodMonitor"):     scrapeFields("spec.podMetricsEndpoints.*"),

	kind("postgresql.cnpg.io", "Cluster"): {
		awaits(storageClass, "spec.storage.storageClass"),
		awaits(storageClass, "spec.walStorage.storageClass"),
		awaits(priorityClass, "spec.priorityClassName"),
		names(secret, "spec.superuserSecret.name"),
		names(secret, "spec.bootstrap.*.secret.name"),
		names(secret, "spec.backup.barmanObjectStore.s3Credentials.*.name").part("key"),
	},
	kind("kafka.strimzi.io", "Kafka"):         {awaits(storageClass, "spec.*.storage.class")},
	kind("kafka.strimzi.io", "KafkaNodePool"): {names(storageClass, "spec.storage.class")},
}

// claimFields lists where each kind has the spec of a claim.
var claimFields = map[kube.GroupKind]string{
	claim:                            "spec",
	statefulSet:                      "spec.volumeClaimTemplates.*.spec",
	kind(monitorGroup, "Prometheus"): "spec.storage.volumeClaimTemplate.spec",
	kind("elasticsearch.k8s.elastic.co", "Elasticsearch"): "spec.nodeSets.*.volumeClaimTemplates.*.spec",
}

var bindingFields = []field{
	names(role, "roleRef.name").typed(),
	names(serviceAccount, "subjects.*.name").typed().namespaced(),
}

var webhookFields = []field{
	names(service, "webhooks.*.clientConfig.service.name").namespaced().part("port"),
	names(certificate, "@cert-manager.io/inject-ca-from").located(splitQualified),
}

var storeFields = []field{
	awaits(secret, "spec.provider.*.auth.secretRef.*.name").namespaced().part("key"),
	awaits(secret, "spec.provider.*.auth.*.secretRef.name").namespaced().part("key"),
	awaits(secret, "spec.provider.*.auth.tokenSecretRef.name").namespaced().part("key"),
	awaits(serviceAccount, "spec.provider.*.auth.*.serviceAccountRef.name").namespaced(),
	calls("spec.provider.*.server"),
	calls("spec.provider.*.connectHost"),
}

func routeFields(needs func(kube.GroupKind, string) field) []field {
	return []field{
		needs(gateway, "spec.parentRefs.*.name").typed().namespaced().part("sectionName"),
		needs(service, "spec.rules.*.backendRefs.*.name").typed().namespaced().part("port"),
		names(service, "spec.rules.*.filters.*.requestMirror.backendRef.name").typed().namespaced().part("port"),
	}
}

func prometheusFields(needs func(kube.GroupKind, string) field) []field {
	return []field{
		needs(serviceAccount, "spec.serviceAccountName"),
		needs(priorityClass, "spec.priorityClassName"),
		needs(secret, "spec.secrets.*"),
		needs(configMap, "spec.configMaps.*"),
		needs(secret, "spec.additionalScrapeConfigs.name").part("key"),
		names(service, "spec.alerting.alertmanagers.*.name").namespaced(),
	}
}

func scrapeFields(endpoint string) []field {
	return []field{
		names(secret, endpoint+".basicAuth.*.name").part("key"),
		names(secret, endpoint+".bearerTokenSecret.name").part("key"),
		names(secret, endpoint+".authorization.credentials.name").part("key"),
		names(secret, endpoint+".tlsConfig.*.secret.name").part("key"),
		names(configMap, endpoint+".tlsConfig.*.configMap.name").part("key"),
	}
}
