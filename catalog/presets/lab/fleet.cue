// A hub, mgmt, and two spokes on kind. Every addon is local, so it compiles offline.
package fleet

// Where Argo CD reads the hydrated branch.
fleet: repo: "https://git.example.com/acme/fleet.git"

// Charts render as in Helm 4.
fleet: helmVersion: 4

// What the addons may deploy, and where. `garboard scope infra` prints the tightest form.
projects: infra: {
	description: "Cluster addons"
	destinations: [
		{name: "mgmt", namespace: "argocd"},
		{name: "*", namespace: "hello"},
		{name: "*", namespace: "kube-system"},
	]
	clusterResourceWhitelist: [
		{group: "", kind: "Namespace"},
		{group: "apiextensions.k8s.io", kind: "CustomResourceDefinition"},
		{group: "rbac.authorization.k8s.io", kind: "ClusterRole"},
		{group: "rbac.authorization.k8s.io", kind: "ClusterRoleBinding"},
		{group: "scheduling.k8s.io", kind: "PriorityClass"},
	]
}
