package fleet

clusters: prd: {
	hub:        "mgmt"
	server:     "https://prd.eks.example.com"
	kubernetes: "1.34"
	labels: {provider: "aws", env: "prd", mesh: "istio"}
	// The cluster's certificate_authority[0].data, without which the hub does not trust it.
	register: caData: "cGxhY2Vob2xkZXI="
	// The hub assumes this role.
	register: aws: roleARN: "arn:aws:iam::777788889999:role/eks-prd-argocd"
	// Written by `terraform output -json`. Each output becomes a var.
	varsFiles: ["terraform/prd.json"]
	vars: domain: "example.com"

	addons: "istio-ingressgateway": params: nlb: "internet-facing"
}
