package fleet

// A namespace and a quota for each team that a cluster lists.
addons: teams: {
	project:   "platform"
	namespace: "kube-system"
	selector: env: not: ["mgmt"]
	cluster: vars: teams!: [...string]

	// Dropping this addon must not delete the teams' namespaces.
	onRemove: "orphan"

	for team in cluster.vars.teams {
		resources: (team): {
			namespace: {
				apiVersion: "v1"
				kind:       "Namespace"
				metadata: name: "team-\(team)"
			}
			quota: {
				apiVersion: "v1"
				kind:       "ResourceQuota"
				metadata: {name: "default", namespace: "team-\(team)"}
				spec: hard: {pods: "50", "services.loadbalancers": "0"}
			}
		}
	}
}
