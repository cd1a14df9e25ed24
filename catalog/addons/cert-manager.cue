// Issues and renews certificates, those of other addons' webhooks included.
package fleet

addons: "cert-manager": {
	project:   *"infra" | string
	namespace: "cert-manager"

	params: {
		replicas: *2 | int & >=1
		// An IAM role, for DNS-01 challenges in Route 53.
		roleArn: *"" | =~"^arn:aws[-a-z]*:iam::[0-9]{12}:role/"
	}

	helm: {
		repo:    "https://charts.jetstack.io"
		chart:   "cert-manager"
		version: "v1.19.6"
		values: {
			crds: enabled: true
			// The default is kube-system, which the project would then have to allow.
			global: leaderElection: namespace: "cert-manager"
			replicaCount: params.replicas
			webhook: replicaCount: params.replicas
			if params.roleArn != "" {
				serviceAccount: annotations: "eks.amazonaws.com/role-arn": params.roleArn
			}
		}
	}
}
