// An Istio gateway for traffic that enters the mesh, behind a load balancer.
package fleet

addons: "istio-ingressgateway": {
	project:   *"infra" | string
	namespace: "istio-ingress"
	// It injects the gateway's image into its pods.
	needs: ["istio-control"]

	params: {
		minReplicas: *2 | int & >=1
		maxReplicas: *5 | int & >=minReplicas
		// The NLB that aws-load-balancer-controller makes. "none" sets no AWS annotations.
		nlb: *"internal" | "internet-facing" | "none"
	}

	helm: {
		repo:    "https://blob.istio.io/istio-release/charts"
		chart:   "gateway"
		version: "1.28.10"
		values: {
			autoscaling: {minReplicas: params.minReplicas, maxReplicas: params.maxReplicas}
			if params.nlb != "none" {
				service: annotations: {
					"service.beta.kubernetes.io/aws-load-balancer-type":            "external"
					"service.beta.kubernetes.io/aws-load-balancer-nlb-target-type": "ip"
					"service.beta.kubernetes.io/aws-load-balancer-scheme":          params.nlb
				}
			}
		}
	}
}
