// An Istio gateway for traffic that leaves the mesh.
package fleet

addons: "istio-egressgateway": {
	project:   *"infra" | string
	namespace: "istio-egress"
	// It injects the gateway's image into its pods.
	needs: ["istio-control"]

	params: {
		minReplicas: *2 | int & >=1
		maxReplicas: *5 | int & >=minReplicas
	}

	helm: {
		repo:    "https://blob.istio.io/istio-release/charts"
		chart:   "gateway"
		version: "1.28.10"
		values: {
			autoscaling: {minReplicas: params.minReplicas, maxReplicas: params.maxReplicas}
			service: type: "ClusterIP"
		}
	}
}
