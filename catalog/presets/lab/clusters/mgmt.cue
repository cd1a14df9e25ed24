package fleet

// It names no hub, so it is one: its Argo CD deploys to itself, dev and prd.
clusters: mgmt: {
	kubernetes: "1.34"
	labels: env: "mgmt"
	register: {}
	addons: "lab-argocd": enabled: true
}
