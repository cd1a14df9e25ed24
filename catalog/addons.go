package catalog

import "slices"

const (
	apiService         = "apiregistration.k8s.io/APIService"
	crd                = "apiextensions.k8s.io/CustomResourceDefinition"
	ingressClass       = "networking.k8s.io/IngressClass"
	mutatingWebhooks   = "admissionregistration.k8s.io/MutatingWebhookConfiguration"
	namespace          = "Namespace"
	validatingWebhooks = "admissionregistration.k8s.io/ValidatingWebhookConfiguration"

	argoCharts  = "https://argoproj.github.io/argo-helm"
	istioCharts = "https://blob.istio.io/istio-release/charts"
)

// withRoles returns kinds, and those of cluster-wide RBAC.
func withRoles(kinds ...string) []string {
	const rbac = "rbac.authorization.k8s.io/"
	return slices.Concat(kinds, []string{rbac + "ClusterRole", rbac + "ClusterRoleBinding"})
}

// Addons returns the catalog, sorted by name. Its tests check each entry against what the file renders.
func Addons() []Addon {
	account := Var{"accountId", "111122223333"}
	region := Var{"region", "us-east-1"}
	return []Addon{{
		Name:         "actions-runner-controller",
		Needs:        []string{"cert-manager"},
		Repo:         "https://actions-runner-controller.github.io/actions-runner-controller",
		Namespaces:   []string{"actions-runner-system"},
		ClusterKinds: withRoles(namespace, mutatingWebhooks, validatingWebhooks, crd),
	}, {
		Name:         "argo-rollouts",
		Repo:         argoCharts,
		Namespaces:   []string{"argo-rollouts"},
		ClusterKinds: withRoles(namespace, crd),
	}, {
		Name:         "argocd",
		Repo:         argoCharts,
		Namespaces:   []string{"argocd"},
		ClusterKinds: withRoles(namespace, crd),
	}, {
		Name:         "argocd-kustomize",
		Repo:         "https://raw.githubusercontent.com/argoproj/argo-cd/v3.5.1/manifests/ha/install.yaml",
		Namespaces:   []string{"argocd"},
		ClusterKinds: withRoles(namespace, crd),
	}, {
		Name:       "aws-load-balancer-controller",
		Needs:      []string{"cert-manager"},
		Vars:       []Var{account, region, {"vpcId", "vpc-00000000000000000"}},
		Repo:       "https://aws.github.io/eks-charts",
		Namespaces: []string{"kube-system"},
		ClusterKinds: withRoles(
			mutatingWebhooks, validatingWebhooks, crd, "elbv2.k8s.aws/IngressClassParams", ingressClass,
		),
	}, {
		Name:         "aws-node-termination-handler",
		Vars:         []Var{account, region},
		Repo:         "oci://public.ecr.aws/aws-ec2/helm",
		Namespaces:   []string{"kube-system"},
		ClusterKinds: withRoles(),
	}, {
		Name:         "cert-manager",
		Repo:         "https://charts.jetstack.io",
		Namespaces:   []string{"cert-manager"},
		ClusterKinds: withRoles(namespace, mutatingWebhooks, validatingWebhooks, crd),
	}, {
		Name:         "external-dns",
		Vars:         []Var{account, region, {"domain", "example.com"}},
		Repo:         "https://kubernetes-sigs.github.io/external-dns",
		Namespaces:   []string{"external-dns"},
		ClusterKinds: withRoles(namespace, crd),
	}, {
		Name:         "external-secrets",
		Vars:         []Var{account, region},
		Repo:         "https://charts.external-secrets.io",
		Namespaces:   []string{"external-secrets"},
		ClusterKinds: withRoles(namespace, validatingWebhooks, crd, "external-secrets.io/ClusterSecretStore"),
	}, {
		Name:         "ingress-nginx",
		Repo:         "https://kubernetes.github.io/ingress-nginx",
		Namespaces:   []string{"ingress-nginx"},
		ClusterKinds: withRoles(namespace, validatingWebhooks, ingressClass),
	}, {
		Name:         "istio-base",
		Repo:         istioCharts,
		Namespaces:   []string{"istio-system"},
		ClusterKinds: []string{namespace, validatingWebhooks, crd},
	}, {
		Name:         "istio-control",
		Needs:        []string{"istio-base"},
		Repo:         istioCharts,
		Namespaces:   []string{"istio-system"},
		ClusterKinds: withRoles(namespace, mutatingWebhooks, validatingWebhooks),
	}, {
		Name:         "istio-egressgateway",
		Needs:        []string{"istio-base", "istio-control"},
		Repo:         istioCharts,
		Namespaces:   []string{"istio-egress"},
		ClusterKinds: []string{namespace},
	}, {
		Name:         "istio-ingressgateway",
		Needs:        []string{"istio-base", "istio-control"},
		Repo:         istioCharts,
		Namespaces:   []string{"istio-ingress"},
		ClusterKinds: []string{namespace},
	}, {
		Name:         "karpenter",
		Vars:         []Var{account, {"endpoint", "https://eks.example.com"}},
		Repo:         "oci://public.ecr.aws/karpenter",
		Namespaces:   []string{"kube-system"},
		ClusterKinds: withRoles(crd, "karpenter.k8s.aws/EC2NodeClass", "karpenter.sh/NodePool"),
	}, {
		Name:         "kube-prometheus-stack",
		Repo:         "https://prometheus-community.github.io/helm-charts",
		Namespaces:   []string{"kube-system", "monitoring"},
		ClusterKinds: withRoles(namespace, mutatingWebhooks, validatingWebhooks, crd),
	}, {
		Name:         "metrics-server",
		Repo:         "https://kubernetes-sigs.github.io/metrics-server",
		Namespaces:   []string{"kube-system"},
		ClusterKinds: withRoles(apiService),
	}}
}
