package fleet

clusters: dev: {
	hub: "mgmt"
	// The address of `kind create cluster --name dev` on kind's Docker network.
	server:     "https://dev-control-plane:6443"
	kubernetes: "1.34"
	labels: env:    "dev"
	vars: greeting: "Hello"
}
