// An NGINX ingress controller. It has been retired since March 2026, so use it only while you move away.
package fleet

addons: "ingress-nginx": {
	project:   *"infra" | string
	namespace: "ingress-nginx"

	params: {
		replicas:    *2 | int & >=1
		serviceType: *"LoadBalancer" | "NodePort" | "ClusterIP"
		// For the cloud's load balancer.
		serviceAnnotations: [string]: string
		// Serve the Ingresses that name no class.
		defaultClass: *false | bool
	}

	// A hook makes the webhook's certificate inside the cluster, so no key is rendered.
	helm: {
		repo:    "https://kubernetes.github.io/ingress-nginx"
		chart:   "ingress-nginx"
		version: "4.15.1"
		values: controller: {
			replicaCount: params.replicas
			service: {type: params.serviceType, annotations: params.serviceAnnotations}
			ingressClassResource: default: params.defaultClass
		}
	}
}
