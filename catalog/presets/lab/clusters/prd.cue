package fleet

clusters: prd: {
	hub: "mgmt"
	// The address of `kind create cluster --name prd` on kind's Docker network.
	server:     "https://prd-control-plane:6443"
	kubernetes: "1.34"
	labels: env:    "prd"
	vars: greeting: "Good day"
	addons: hello: params: replicas: 2
}
