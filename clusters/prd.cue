package fleet

clusters: prd: {
	hub:        "mgmt"
	server:     "https://prd.example.com"
	kubernetes: "1.33"
	labels: env: "prd"
	vars: {
		domain: "example.com"
		teams: ["payments", "search"]
	}
	register: caData: "cGxhY2Vob2xkZXI="
	register: aws: roleARN: "arn:aws:iam::111122223333:role/argocd"

	// Overrides are layered over the addon: a value here, a patch there.
	addons: web: values: resources: limits: memory: "256Mi"
	addons: "node-agent": patches: [{
		target: kind: "DaemonSet"
		patch: [{op: "add", path: "/spec/minReadySeconds", value: 30}]
	}]
}
