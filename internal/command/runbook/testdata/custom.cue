package fleet

// Workloads of custom kinds that hold the claim "scratch", and a backup that does.
clusters: mgmt: apis: ["argoproj.io/v1alpha1/Rollout", "example.com/v1/Cache"]
_mounting: _pod & {volumes: [{name: "data", persistentVolumeClaim: claimName: "scratch"}]}
_rollout: {apiVersion: "argoproj.io/v1alpha1", kind: "Rollout", metadata: namespace: "awkward"}
addons: awkward: resources: {
	own: _rollout & {metadata: name: "own", spec: template: spec: _mounting}
	borrower: _rollout & {metadata: name: "borrower", spec: workloadRef: {kind: "StatefulSet", name: "db"}}
	stateless: _rollout & {metadata: name: "stateless", spec: template: spec: _pod}
	cache: {apiVersion: "example.com/v1", kind: "Cache", metadata: {name: "cache", namespace: "awkward"}, spec: storage: existingClaim: "scratch"}
	backup: _job & {metadata: {generateName: "backup-", annotations: "argocd.argoproj.io/hook": "PreDelete"}, spec: template: spec: _mounting}
}
