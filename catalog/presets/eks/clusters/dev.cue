package fleet

clusters: dev: {
	hub:        "mgmt"
	server:     "https://dev.eks.example.com"
	kubernetes: "1.34"
	labels: {provider: "aws", env: "dev", mesh: "istio"}
	// The cluster's certificate_authority[0].data, without which the hub does not trust it.
	register: caData: "cGxhY2Vob2xkZXI="
	// The hub assumes this role.
	register: aws: roleARN: "arn:aws:iam::\(vars.accountId):role/eks-dev-argocd"
	vars: {
		accountId: "444455556666"
		region:    "us-east-1"
		vpcId:     "vpc-00000000000000002"
		endpoint:  server
		domain:    "dev.example.com"
	}

	addons: karpenter: params: {
		featureGates: spotToSpotConsolidation: true
		// Spot nodes are drained through the SQS queue eks-dev-karpenter, which must exist.
		nodePool: capacityTypes: ["spot", "on-demand"]
	}
}
