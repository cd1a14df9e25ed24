// Runs self-hosted GitHub Actions runners as pods.
package fleet

addons: "actions-runner-controller": {
	project:   *"infra" | string
	namespace: "actions-runner-system"
	// It issues the webhook's certificate.
	needs: ["cert-manager"]

	params: {
		// A Secret in this namespace, which you create. It holds github_token, or
		// github_app_id, github_app_installation_id and github_app_private_key.
		authSecret: *"controller-manager" | =~"^[a-z0-9][-.a-z0-9]*$"
		replicas:   *1 | int & >=1
		// For GitHub Enterprise Server.
		githubUrl: *"" | =~"^https://"
	}

	helm: {
		repo:    "https://actions-runner-controller.github.io/actions-runner-controller"
		chart:   "actions-runner-controller"
		version: "0.23.7"
		values: {
			replicaCount: params.replicas
			authSecret: {create: false, name: params.authSecret}
			if params.githubUrl != "" {
				githubEnterpriseServerURL: params.githubUrl
			}
		}
	}
}
