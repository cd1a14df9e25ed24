package reference

import (
	"strings"

	"github.com/garboard/garboard/internal/kube"
)

// products lists what controllers create for an object of each kind.
var products = map[kube.GroupKind][]product{
	statefulSet: {makes(claim, "{spec.volumeClaimTemplates.*.metadata.name}-{name}-[0-9]*")},
	// A claim and a volume pair up by the name of a class, which need not exist.
	volume: {makes(storageClass, "{spec.storageClassName}")},
	service: {
		makes(secret, "{@service.beta.openshift.io/serving-cert-secret-name}"),
		makes(secret, "{@service.alpha.openshift.io/serving-cert-secret-name}"),
	},
	ingress: {makes(secret, "{spec.tls.*.secretName}").when(certificateAnnotations...)},
	gateway: {
		makes(secret, "{spec.listeners.*.tls.certificateRefs.*.name}").when(certificateAnnotations...),
		makes(service, "{name}-{spec.gatewayClassName}", "cilium-gateway-{name}"),
		makes(appsDeployment, "{name}-{spec.gatewayClassName}"),
	},

	certificate: {makes(secret, "{spec.secretName}").with(certificateKeys)},
	issuer:      {makes(secret, "{spec.acme.privateKeySecretRef.name}")},
	kind("trust.cert-manager.io", "Bundle"): {
		makes(configMap, "{name}").everywhere().when("spec.target.configMap.key"),
		makes(secret, "{name}").everywhere().when("spec.target.secret.key"),
	},
	kind(storeGroup, "ExternalSecret"): {
		makes(secret, "{spec.target.name|name}").with(externalSecretKeys),
		makes(configMap, "{spec.target.name|name}").when("spec.target.manifest.kind"),
	},
	kind(storeGroup, "ClusterExternalSecret"): {
		makes(secret, "{spec.externalSecretSpec.target.name|spec.externalSecretName|name}").everywhere(),
	},
	kind(storeGroup, "PushSecret"):      {makes(secret, "{spec.data.*.match.remoteRef.remoteKey}").everywhere()},
	kind("bitnami.com", "SealedSecret"): {makes(secret, "{name}").with(sealedSecretKeys)},
	secretProviderClass:                 {makes(secret, "{spec.secretObjects.*.secretName}")},

	kind("secrets.hashicorp.com", "VaultStaticSecret"):  {makes(secret, "{spec.destination.name}")},
	kind("secrets.hashicorp.com", "VaultDynamicSecret"): {makes(secret, "{spec.destination.name}")},
	kind("secrets.hashicorp.com", "VaultPKISecret"):     {makes(secret, "{spec.destination.name}")},
	kind("onepassword.com", "OnePasswordItem"):          {makes(secret, "{name}")},
	kind("isindir.github.com", "SopsSecret"):            {makes(secret, "{spec.secretTemplates.*.name}")},
	kind("secrets.doppler.com", "DopplerSecret"):        {makes(secret, "{spec.managedSecret.name}").everywhere()},
	kind("objectbucket.io", "ObjectBucketClaim"):        {makes(secret, "{name}"), makes(configMap, "{name}")},
	kind("kyverno.io", "ClusterPolicy"): {
		makes(secret, "{spec.rules.*.generate.name}").everywhere(),
		makes(configMap, "{spec.rules.*.generate.name}").everywhere(),
	},

	kind("postgresql.cnpg.io", "Cluster"): {
		makes(secret, "{name}-app", "{name}-superuser", "{name}-ca", "{name}-server", "{name}-replication"),
		makes(service, "{name}-rw", "{name}-ro", "{name}-r"),
		makes(serviceAccount, "{name}"),
	},
	kind("postgresql.cnpg.io", "Pooler"): {makes(service, "{name}"), makes(appsDeployment, "{name}")},
	kind("acid.zalan.do", "postgresql"): {
		makes(secret, "*.{name}.credentials.postgresql.acid.zalan.do"),
		makes(service, "{name}", "{name}-repl", "{name}-pooler"),
	},
	kind("postgres-operator.crunchydata.com", "PostgresCluster"): {
		makes(secret, "{name}-pguser-*", "{name}-cluster-cert"),
		makes(service, "{name}-primary", "{name}-replicas", "{name}-pgbouncer"),
	},
	kind("kafka.strimzi.io", "Kafka"): {
		makes(secret, "{name}-cluster-ca", "{name}-cluster-ca-cert", "{name}-clients-ca", "{name}-clients-ca-cert"),
		makes(service, "{name}-kafka-*", "{name}-zookeeper-*"),
	},
	kind("kafka.strimzi.io", "KafkaUser"): {makes(secret, "{name}")},
	kind("rabbitmq.com", "RabbitmqCluster"): {
		makes(secret, "{name}-default-user"),
		makes(service, "{name}", "{name}-nodes"),
	},
	kind("elasticsearch.k8s.elastic.co", "Elasticsearch"): {
		makes(secret, "{name}-es-*"),
		makes(service, "{name}-es-*"),
	},
	kind("kibana.k8s.elastic.co", "Kibana"): {makes(secret, "{name}-kb-*"), makes(service, "{name}-kb-http")},

	kind(monitorGroup, "Prometheus"): {makes(service, "prometheus-operated"), makes(statefulSet, "prometheus-{name}")},
	kind(monitorGroup, "Alertmanager"): {
		makes(service, "alertmanager-operated"),
		makes(statefulSet, "alertmanager-{name}"),
	},
	kind(monitorGroup, "ThanosRuler"): {makes(service, "thanos-ruler-operated")},
	kind("grafana.integreatly.org", "Grafana"): {
		makes(service, "{name}-service"),
		makes(secret, "{name}-admin-credentials"),
		makes(serviceAccount, "{name}-sa"),
	},
	kind("opentelemetry.io", "OpenTelemetryCollector"): {
		makes(service, "{name}-collector", "{name}-collector-headless", "{name}-collector-monitoring"),
		makes(serviceAccount, "{name}-collector", "{name}-targetallocator"),
	},
	kind("operator.tigera.io", "Installation"): {makes(podNetwork, "")},
}

// certificateAnnotations ask cert-manager for the certificates of an Ingress or Gateway.
var certificateAnnotations = []string{
	"@cert-manager.io/issuer", "@cert-manager.io/cluster-issuer", "@kubernetes.io/tls-acme",
}

// copiers are parts of the keys of annotations and labels that have a controller
// copy a Secret or ConfigMap to other namespaces, and fillers those that have one add keys.
var (
	copiers = strings.Fields(`reflector.v1.k8s.emberstack.com/ replicator.v1.mittwald.de/ kubed.appscode.com/sync`)
	fillers = strings.Fields(`reflector.v1.k8s.emberstack.com/reflects replicator.v1.mittwald.de/replicate-from
		secret-generator.v1.mittwald.de/ kubernetes.io/service-account.name openshift.io/inject-
		sealedsecrets.bitnami.com/patch`)
)
