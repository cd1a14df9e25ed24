package fleet

// A Helm chart, fed from the cluster's vars and a typed param.
addons: web: {
	project: "platform"
	selector: env: ["dev", "prd"]
	cluster: vars: domain!: string
	params: logLevel: *"notice" | "debug"

	helm: {
		chart: "addons/web/chart"
		values: {
			host:     "www.\(cluster.vars.domain)"
			logLevel: params.logLevel
		}
	}

	// Said once for every production cluster.
	overrides: [{selector: env: "prd", values: replicas: 3}]
}
