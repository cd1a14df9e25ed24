// Keeps Route 53 records for Ingresses and Services.
package fleet

addons: "external-dns": {
	project:   *"infra" | string
	namespace: "external-dns"

	cluster: vars: {
		accountId!: =~"^[0-9]{12}$"
		region!:    =~"^[a-z]+(-[a-z]+)+-[0-9]+$"
		// Only records in this domain are touched.
		domain!: =~"^([a-z0-9]([-a-z0-9]*[a-z0-9])?\\.)+[a-z][-a-z0-9]*$"
	}

	// GovCloud and China are partitions of their own, with other ARNs.
	let partition = [if cluster.vars.region =~ "us-gov-" {"aws-us-gov"}, if cluster.vars.region =~ "^cn-" {"aws-cn"}, "aws"][0]

	params: {
		// "sync" also deletes the records that it made.
		policy: *"upsert-only" | "sync" | "create-only"
		sources: *["service", "ingress"] | [string, ...string]
		roleArn: *"arn:\(partition):iam::\(cluster.vars.accountId):role/eks-\(cluster.name)-external-dns" | =~"^arn:aws[-a-z]*:iam::[0-9]{12}:role/"
	}

	helm: {
		repo:    "https://kubernetes-sigs.github.io/external-dns"
		chart:   "external-dns"
		version: "1.21.1"
		values: {
			provider: name: "aws"
			env: [{name: "AWS_DEFAULT_REGION", value: cluster.vars.region}]
			policy:  params.policy
			sources: params.sources
			domainFilters: [cluster.vars.domain]
			// Clusters that share a zone leave each other's records alone.
			txtOwnerId: cluster.name
			serviceAccount: annotations: "eks.amazonaws.com/role-arn": params.roleArn
		}
	}
}
