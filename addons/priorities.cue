package fleet

// Objects written in CUE.
addons: priorities: {
	project:   "platform"
	namespace: "kube-system"
	selector: {}
	resources: platform: {
		apiVersion: "scheduling.k8s.io/v1"
		kind:       "PriorityClass"
		metadata: name: "platform"
		value:       1000000
		description: "Addons outrank the workloads that depend on them."
	}
}
