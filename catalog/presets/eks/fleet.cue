// A hub, mgmt, and two spokes on EKS. Every account, ARN, domain and certificate is a placeholder.
package fleet

// Where Argo CD reads the hydrated branch.
fleet: repo: "https://git.example.com/acme/fleet.git"

// Charts render as in Helm 4.
fleet: helmVersion: 4

// The order in which a change reaches the clusters. The hub is left over, and so comes last.
fleet: stages: [
	{name: "dev", selector: env: "dev", soak: "10m"},
	{name: "prd", selector: env: "prd", batch: 10},
]

// What the addons need. After a change to them, `garboard scope --write` brings it up to date.
projects: infra: {
	description: "Cluster addons"
	sourceRepos: [
		"https://actions-runner-controller.github.io/actions-runner-controller",
		"https://argoproj.github.io/argo-helm",
		"https://aws.github.io/eks-charts",
		"https://blob.istio.io/istio-release/charts",
		"https://charts.external-secrets.io",
		"https://charts.jetstack.io",
		"https://kubernetes-sigs.github.io/external-dns",
		"https://kubernetes-sigs.github.io/metrics-server",
		"oci://public.ecr.aws/karpenter",
	]
	destinations: [
		// These are open on every cluster of the hub, so that a new spoke needs no entry.
		for each in ["cert-manager", "external-dns", "external-secrets", "kube-system"] {server: "*", namespace: each},
		for each in ["argo-rollouts", "istio-egress", "istio-ingress", "istio-system"] {server: "*", namespace: each},
		for each in ["actions-runner-system", "argocd"] {name: "mgmt", namespace: each},
	]
	clusterResourceWhitelist: [
		{group: "", kind: "Namespace"},
		{group: "admissionregistration.k8s.io", kind: "MutatingWebhookConfiguration"},
		{group: "admissionregistration.k8s.io", kind: "ValidatingWebhookConfiguration"},
		{group: "apiextensions.k8s.io", kind: "CustomResourceDefinition"},
		{group: "apiregistration.k8s.io", kind: "APIService"},
		{group: "elbv2.k8s.aws", kind: "IngressClassParams"},
		{group: "external-secrets.io", kind: "ClusterSecretStore"},
		{group: "karpenter.k8s.aws", kind: "EC2NodeClass"},
		{group: "karpenter.sh", kind: "NodePool"},
		{group: "networking.k8s.io", kind: "IngressClass"},
		{group: "rbac.authorization.k8s.io", kind: "ClusterRole"},
		{group: "rbac.authorization.k8s.io", kind: "ClusterRoleBinding"},
	]
}
