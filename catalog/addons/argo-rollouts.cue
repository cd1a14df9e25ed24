// Canary and blue-green rollouts.
package fleet

addons: "argo-rollouts": {
	project:   *"infra" | string
	namespace: "argo-rollouts"

	params: {
		replicas: *2 | int & >=1
		// The dashboard has no login: reach it with kubectl port-forward.
		dashboard: *false | bool
		// An IAM role, for CloudWatch analyses and for verifying ALB target groups.
		roleArn: *"" | =~"^arn:aws[-a-z]*:iam::[0-9]{12}:role/"
	}

	helm: {
		repo:    "https://argoproj.github.io/argo-helm"
		chart:   "argo-rollouts"
		version: "2.41.0"
		values: {
			controller: replicas: params.replicas
			dashboard: enabled:   params.dashboard
			if params.roleArn != "" {
				serviceAccount: annotations: "eks.amazonaws.com/role-arn": params.roleArn
			}
		}
	}
}
