package fleet

// The hub: its Argo CD deploys to itself, dev and prd.
clusters: mgmt: {
	kubernetes: "1.34"
	labels: {provider: "aws", env: "mgmt"}
	register: {}
	vars: {
		accountId:      "111122223333"
		region:         "us-east-1"
		vpcId:          "vpc-00000000000000001"
		endpoint:       "https://mgmt.eks.example.com"
		domain:         "mgmt.example.com"
		certificateArn: "arn:aws:acm:us-east-1:111122223333:certificate/00000000-0000-0000-0000-000000000000"
	}

	// The hub's secrets open every cluster, so few namespaces may read them.
	addons: "external-secrets": params: namespaces: ["actions-runner-system", "argocd"]
	addons: argocd: params: {
		highAvailability: true
		ingress: enabled: true
		repository: key:  "/argocd/git-credential"
		roleArn: "arn:aws:iam::\(vars.accountId):role/eks-mgmt-argocd"
		sso: {
			issuer: "https://sso.example.com"
			groups: {platform: "admin", developers: "deployer"}
		}
	}
}
