// Which clusters get each addon. `garboard ls` shows the result.
package fleet

addons: {
	"aws-load-balancer-controller": selector: provider: "aws"
	"external-dns": selector: provider:                 "aws"
	"external-secrets": selector: provider:             "aws"
	karpenter: selector: provider:                      "aws"

	"cert-manager": selector: {}
	"metrics-server": selector: {}

	"actions-runner-controller": selector: env: "mgmt"
	argocd: selector: env:                      "mgmt"
	"argo-rollouts": selector: env: ["dev", "prd"]

	"istio-base": selector: mesh:           "istio"
	"istio-control": selector: mesh:        "istio"
	"istio-ingressgateway": selector: mesh: "istio"
	"istio-egressgateway": selector: {mesh: "istio", env: "prd"}
}
