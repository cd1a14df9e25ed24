// This repository is itself a fleet. It compiles offline, into golden/.
package fleet

fleet: {
	repo: "https://github.com/garboard/garboard.git"
	out:  "golden"
}

// The boundary within which the addons deploy. Their own repository is added for them.
projects: platform: {
	description: "Cluster addons"
	destinations: [
		{server: "*", namespace: "kube-system"},
		{server: "*", namespace: "team-*"},
		{server: "*", namespace: "web"},
	]
	clusterResourceWhitelist: [{group: "", kind: "Namespace"}, {group: "scheduling.k8s.io", kind: "PriorityClass"}]
}

policies: "redundant-in-prd": {
	kinds: ["Deployment"]
	selector: env: "prd"
	require: spec: replicas: >=2
	message: "one pod cannot survive a node drain"
}
