// Istio's CRDs and cluster-wide objects.
package fleet

addons: "istio-base": {
	project:   *"infra" | string
	namespace: "istio-system"

	// The revision of istiod that validates Istio's objects.
	params: defaultRevision: *"default" | =~"^[a-z0-9][-a-z0-9]*$"

	helm: {
		repo:    "https://blob.istio.io/istio-release/charts"
		chart:   "base"
		version: "1.28.10"
		values: defaultRevision: params.defaultRevision
	}

	// istiod switches the webhook to Fail once it is serving.
	application: spec: ignoreDifferences: [{
		group: "admissionregistration.k8s.io"
		kind:  "ValidatingWebhookConfiguration"
		jqPathExpressions: [".webhooks[]?.failurePolicy"]
	}]
}
