// Istio's control plane, istiod.
package fleet

addons: "istio-control": {
	project:   *"infra" | string
	namespace: "istio-system"
	needs: ["istio-base"]

	params: {
		minReplicas: *2 | int & >=1
		maxReplicas: *5 | int & >=minReplicas
		accessLog:   *true | bool
		// REGISTRY_ONLY blocks traffic to hosts that have no ServiceEntry.
		outboundTraffic: *"ALLOW_ANY" | "REGISTRY_ONLY"
	}

	helm: {
		repo:    "https://blob.istio.io/istio-release/charts"
		chart:   "istiod"
		version: "1.28.10"
		release: "istiod"
		values: {
			autoscaleMin: params.minReplicas
			autoscaleMax: params.maxReplicas
			meshConfig: outboundTrafficPolicy: mode: params.outboundTraffic
			if params.accessLog {
				meshConfig: accessLogFile: "/dev/stdout"
			}
		}
	}

	// istiod switches the webhook to Fail once it is serving.
	application: spec: ignoreDifferences: [{
		group: "admissionregistration.k8s.io"
		kind:  "ValidatingWebhookConfiguration"
		jqPathExpressions: [".webhooks[]?.failurePolicy"]
	}]
}
