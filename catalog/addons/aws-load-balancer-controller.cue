// Makes ALBs for Ingresses and NLBs for LoadBalancer Services.
package fleet

addons: "aws-load-balancer-controller": {
	project:   *"infra" | string
	namespace: "kube-system"
	// It issues the webhook's certificate. The chart would otherwise render a private key.
	needs: ["cert-manager"]

	cluster: vars: {
		accountId!: =~"^[0-9]{12}$"
		region!:    =~"^[a-z]+(-[a-z]+)+-[0-9]+$"
		vpcId!:     =~"^vpc-[0-9a-f]+$"
	}

	// GovCloud and China are partitions of their own, with other ARNs.
	let partition = [if cluster.vars.region =~ "us-gov-" {"aws-us-gov"}, if cluster.vars.region =~ "^cn-" {"aws-cn"}, "aws"][0]

	params: {
		// The cluster's name in EKS.
		clusterName: *cluster.name | string
		roleArn:     *"arn:\(partition):iam::\(cluster.vars.accountId):role/eks-\(cluster.name)-load-balancer-controller" | =~"^arn:aws[-a-z]*:iam::[0-9]{12}:role/"
		replicas:    *2 | int & >=1
	}

	helm: {
		repo:    "https://aws.github.io/eks-charts"
		chart:   "aws-load-balancer-controller"
		version: "3.5.0"
		values: {
			clusterName:       params.clusterName
			region:            cluster.vars.region
			vpcId:             cluster.vars.vpcId
			replicaCount:      params.replicas
			enableCertManager: true
			serviceAccount: annotations: "eks.amazonaws.com/role-arn": params.roleArn
		}
	}
}
