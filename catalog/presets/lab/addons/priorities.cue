// A priority above that of ordinary pods, on every cluster.
package fleet

addons: priorities: {
	project:   "infra"
	namespace: "kube-system"
	selector: {}
	resources: platform: {
		apiVersion: "scheduling.k8s.io/v1"
		kind:       "PriorityClass"
		metadata: name: "platform"
		value: 100000
	}
}
