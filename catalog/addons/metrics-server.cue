// Serves CPU and memory use to autoscalers and kubectl top.
package fleet

addons: "metrics-server": {
	project:   *"infra" | string
	namespace: "kube-system"

	params: {
		replicas: *2 | int & >=1
		// Accept kubelets with self-signed certificates, as kind has.
		insecureKubelets: *false | bool
	}

	helm: {
		repo:    "https://kubernetes-sigs.github.io/metrics-server"
		chart:   "metrics-server"
		version: "3.13.1"
		values: {
			replicas: params.replicas
			podDisruptionBudget: {enabled: params.replicas > 1, maxUnavailable: 1}
			args: [if params.insecureKubelets {"--kubelet-insecure-tls"}]
		}
	}
}
