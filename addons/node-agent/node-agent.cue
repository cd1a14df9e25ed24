package fleet

// A kustomize base, on every cluster.
addons: "node-agent": {
	project:   "platform"
	namespace: "kube-system"
	selector: {}
	needs: ["priorities"]
	kustomize: "addons/node-agent/base"
}
