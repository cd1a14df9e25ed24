package reference

import (
	"strings"

	"github.com/garboard/garboard/internal/kube"
)

const (
	rbacGroup    = "rbac.authorization.k8s.io"
	gatewayGroup = "gateway.networking.k8s.io"
	issuerGroup  = "cert-manager.io"
	storeGroup   = "external-secrets.io"
	monitorGroup = "monitoring.coreos.com"
	webhookGroup = "admissionregistration.k8s.io"
)

func kind(group, name string) kube.GroupKind { return kube.GroupKind{Group: group, Kind: name} }

// The kinds that the tables name more than once.
var (
	namespace      = kind("", "Namespace")
	secret         = kind("", "Secret")
	configMap      = kind("", "ConfigMap")
	serviceAccount = kind("", "ServiceAccount")
	service        = kind("", "Service")
	pod            = kind("", "Pod")
	claim          = kind("", "PersistentVolumeClaim")
	volume         = kind("", "PersistentVolume")
	appsDeployment = kind("apps", "Deployment")
	statefulSet    = kind("apps", "StatefulSet")
	daemonSet      = kind("apps", "DaemonSet")
	rollout        = kind("argoproj.io", "Rollout")
	role           = kind(rbacGroup, "Role")
	clusterRole    = kind(rbacGroup, "ClusterRole")
	storageClass   = kind("storage.k8s.io", "StorageClass")
	csiDriver      = kind("storage.k8s.io", "CSIDriver")
	priorityClass  = kind("scheduling.k8s.io", "PriorityClass")
	runtimeClass   = kind("node.k8s.io", "RuntimeClass")
	ingress        = kind("networking.k8s.io", "Ingress")
	ingressClass   = kind("networking.k8s.io", "IngressClass")
	gateway        = kind(gatewayGroup, "Gateway")
	gatewayClass   = kind(gatewayGroup, "GatewayClass")
	issuer         = kind(issuerGroup, "Issuer")
	certificate    = kind(issuerGroup, "Certificate")
	clusterIssuer  = kind(issuerGroup, "ClusterIssuer")
	store          = kind(storeGroup, "SecretStore")
	clusterStore   = kind(storeGroup, "ClusterSecretStore")

	secretProviderClass = kind("secrets-store.csi.x-k8s.io", "SecretProviderClass")
	analysisTemplate    = kind("argoproj.io", "AnalysisTemplate")
	triggerAuth         = kind("keda.sh", "TriggerAuthentication")
	clusterTriggerAuth  = kind("keda.sh", "ClusterTriggerAuthentication")
	nodeClass           = kind("karpenter.k8s.aws", "EC2NodeClass")
	admissionPolicy     = kind(webhookGroup, "ValidatingAdmissionPolicy")

	apiService = kind("apiregistration.k8s.io", "APIService")
	autoscaler = kind("autoscaling", "HorizontalPodAutoscaler")

	// podNetwork is no kind of Kubernetes. It stands for what a CNI plugin gives to pods.
	podNetwork = kind("", "pod network")
)

// defaultName stands for the class that an object gets by naming none. No object can have this name.
const defaultName = "(default)"

// metricsAPI is the APIService from which autoscalers read the use of CPU and memory.
const metricsAPI = "v1beta1.metrics.k8s.io"

// target describes a kind whose objects others name.
type target struct {
	clusterScoped bool
	// part is the word for what a reference may ask for within the object.
	part string
	// mistakenFor lists the kinds that people write in its place.
	mistakenFor []kube.GroupKind
	// local is set when the object nearly always comes in one Application with its user.
	local bool
	// inGit is set when a cluster that has one such object from git is unlikely to have a like one from elsewhere.
	inGit bool
	// foundation is set when its users should come in a later wave, and not just in no earlier one.
	foundation bool
	// builtin has globs for the objects that Kubernetes, a cloud or a common controller creates unasked.
	// Those of a namespaced kind are "namespace/name".
	builtin []string
}

func mistakes(kinds ...kube.GroupKind) []kube.GroupKind { return kinds }

var targets = map[kube.GroupKind]target{
	namespace: {clusterScoped: true, builtin: strings.Fields(`
		default kube-system kube-public kube-node-lease openshift openshift-* gke-* gmp-system gmp-public
		amazon-cloudwatch amazon-guardduty aks-* app-routing-system calico-system calico-apiserver cattle-*`)},
	secret: {part: "key", mistakenFor: mistakes(configMap), builtin: strings.Fields(`
		*/argocd-secret */argocd-redis */argocd-initial-admin-secret openshift-*/*`)},
	configMap: {part: "key", mistakenFor: mistakes(secret), builtin: strings.Fields(`
		*/kube-root-ca.crt */openshift-service-ca.crt */istio-ca-root-cert */istio-ca-crl openshift-*/*
		kube-system/coredns kube-system/kube-proxy kube-system/extension-apiserver-authentication`)},
	serviceAccount: {local: true, builtin: strings.Fields(`
		*/default */builder */deployer */pipeline openshift-*/* kube-system/coredns kube-system/kube-proxy
		kube-system/horizontal-pod-autoscaler kube-system/generic-garbage-collector kube-system/namespace-controller`)},
	service: {part: "port", local: true, builtin: strings.Fields(`
		default/kubernetes kube-system/kube-dns kube-system/metrics-server openshift-*/*`)},
	claim:  {local: true},
	volume: {clusterScoped: true},

	appsDeployment: {
		local:       true,
		mistakenFor: mistakes(statefulSet, rollout, daemonSet),
		builtin:     strings.Fields(`kube-system/coredns kube-system/kube-dns`),
	},
	statefulSet: {local: true, mistakenFor: mistakes(appsDeployment, rollout, daemonSet)},
	daemonSet:   {local: true, mistakenFor: mistakes(appsDeployment, statefulSet)},
	rollout:     {local: true, mistakenFor: mistakes(appsDeployment, statefulSet)},

	// No cluster has these. They are what a wrong apiVersion in a reference comes to.
	kind("", "Deployment"):            {mistakenFor: mistakes(appsDeployment)},
	kind("", "StatefulSet"):           {mistakenFor: mistakes(statefulSet)},
	kind("apps", "Rollout"):           {mistakenFor: mistakes(rollout, appsDeployment)},
	kind("argoproj.io", "Deployment"): {mistakenFor: mistakes(appsDeployment, rollout)},
	kind("extensions", "Deployment"):  {mistakenFor: mistakes(appsDeployment)},

	role: {local: true, mistakenFor: mistakes(clusterRole), builtin: strings.Fields(`
		kube-system/extension-apiserver-authentication-reader
		kube-system/system:* kube-public/system:* openshift-*/*`)},
	clusterRole: {clusterScoped: true, local: true, mistakenFor: mistakes(role), builtin: strings.Fields(`
		cluster-admin admin edit view system:* eks:* gce:* aks-* cluster-reader basic-user self-provisioner sudoer
		cluster-monitoring-* monitoring-edit monitoring-rules-* registry-admin registry-editor registry-viewer`)},

	storageClass: {clusterScoped: true, foundation: true, builtin: strings.Fields(`
		default standard gp2 gp2-csi gp3-csi standard-rwo standard-rwx premium-rwo premium-rwx managed managed-csi
		managed-premium managed-csi-premium azurefile azurefile-* local-path hostpath do-block-storage* thin-csi`)},
	csiDriver: {clusterScoped: true, foundation: true},
	priorityClass: {clusterScoped: true, inGit: true, foundation: true, builtin: strings.Fields(`
		system-cluster-critical system-node-critical openshift-user-critical`)},
	runtimeClass: {clusterScoped: true, foundation: true, builtin: strings.Fields(`gvisor nvidia crun kata kata-*`)},
	ingressClass: {clusterScoped: true, builtin: strings.Fields(`
		gce gce-internal traefik openshift-default azure-application-gateway webapprouting.kubernetes.azure.com`)},
	gatewayClass: {clusterScoped: true, builtin: strings.Fields(`gke-* istio istio-* cilium`)},
	gateway:      {part: "listener"},
	podNetwork:   {clusterScoped: true, foundation: true},

	certificate:   {local: true},
	issuer:        {foundation: true, mistakenFor: mistakes(clusterIssuer)},
	clusterIssuer: {clusterScoped: true, inGit: true, foundation: true, mistakenFor: mistakes(issuer)},
	store:         {foundation: true, mistakenFor: mistakes(clusterStore)},
	clusterStore:  {clusterScoped: true, inGit: true, foundation: true, mistakenFor: mistakes(store)},

	secretProviderClass: {local: true},
	analysisTemplate:    {},
	triggerAuth:         {mistakenFor: mistakes(clusterTriggerAuth)},
	clusterTriggerAuth:  {clusterScoped: true, mistakenFor: mistakes(triggerAuth)},
	nodeClass:           {clusterScoped: true},
	admissionPolicy:     {clusterScoped: true},
	apiService:          {clusterScoped: true, builtin: []string{metricsAPI}},
}

// IsFoundation reports whether the users of an object should come in a later wave than it does.
func (id ID) IsFoundation() bool { return targets[id.GroupKind].foundation }

// PartName returns the word for what a reference asks for within the object: "key", "port" or "listener".
func (id ID) PartName() string { return targets[id.GroupKind].part }

// passiveGroups holds the API groups whose controllers create nothing that can be named, beyond
// what the products table says. A custom resource of any other group may stand for anything.
var passiveGroups = strings.Fields(`
	cert-manager.io trust.cert-manager.io external-secrets.io bitnami.com secrets-store.csi.x-k8s.io
	gateway.networking.k8s.io networking.istio.io security.istio.io traefik.io traefik.containo.us cilium.io
	route.openshift.io elbv2.k8s.aws monitoring.coreos.com keda.sh autoscaling.k8s.io karpenter.sh karpenter.k8s.aws`)

// passiveKinds are the same for a group that has both sorts.
var passiveKinds = []kube.GroupKind{
	rollout, analysisTemplate,
	kind("argoproj.io", "Application"), kind("argoproj.io", "ApplicationSet"), kind("argoproj.io", "AppProject"),
}
