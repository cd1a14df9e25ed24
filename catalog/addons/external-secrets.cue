// Brings secrets in from Parameter Store or Secrets Manager.
package fleet

addons: "external-secrets": {
	project:   *"infra" | string
	namespace: "external-secrets"

	cluster: vars: {
		accountId!: =~"^[0-9]{12}$"
		region!:    =~"^[a-z]+(-[a-z]+)+-[0-9]+$"
	}

	// GovCloud and China are partitions of their own, with other ARNs.
	let partition = [if cluster.vars.region =~ "us-gov-" {"aws-us-gov"}, if cluster.vars.region =~ "^cn-" {"aws-cn"}, "aws"][0]

	params: {
		service: *"ParameterStore" | "SecretsManager"
		// The name of the ClusterSecretStore.
		store: *"aws" | =~"^[a-z0-9][-.a-z0-9]*$"
		// The namespaces that may read from the store. Empty: all of them.
		namespaces: *[] | [...string]
		roleArn: *"arn:\(partition):iam::\(cluster.vars.accountId):role/eks-\(cluster.name)-external-secrets" | =~"^arn:aws[-a-z]*:iam::[0-9]{12}:role/"
	}

	helm: {
		repo:    "https://charts.external-secrets.io"
		chart:   "external-secrets"
		version: "2.9.0"
		values: serviceAccount: annotations: "eks.amazonaws.com/role-arn": params.roleArn
	}

	resources: store: {
		apiVersion: "external-secrets.io/v1"
		kind:       "ClusterSecretStore"
		metadata: {
			name: params.store
			// The chart's webhook must be up to admit it.
			annotations: "argocd.argoproj.io/sync-wave": "1"
		}
		spec: provider: aws: {service: params.service, region: cluster.vars.region}
		if len(params.namespaces) > 0 {
			spec: conditions: [{namespaces: params.namespaces}]
		}
	}
}
