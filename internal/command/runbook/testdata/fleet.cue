package fleet

fleet: repo: "https://git.example.com/acme/fleet.git"
projects: infra: {
	destinations: [{server: "*", namespace: "*"}]
	clusterResourceWhitelist: [{group: "*", kind: "*"}]
}

_pod: {containers: [{name: "main", image: "busybox:1.37.0"}]}
_job: {apiVersion: "batch/v1", kind: "Job", spec: template: spec: _pod & {restartPolicy: "Never"}}
_map: {apiVersion: "v1", kind: "ConfigMap"}
_balancer: {apiVersion: "v1", kind: "Service", spec: {type: "LoadBalancer", ports: [{port: 80}]}}

addons: "lab-argocd": needs: ["awkward", "left"]

addons: awkward: {
	project: "infra"
	selector: env: "mgmt"
	resources: {
		for name in ["$(touch x)", "`touch x`", "it's \"a\" b", "a\ntouch x\nMANIFESTS", "--all", "a,b", "*", "‘q’"] {
			(name): {apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole", metadata: "name": name}
		}
		namespace: {apiVersion: "v1", kind: "Namespace", metadata: name: "awkward"}
		text: _map & {metadata: name: "text", data: text: "MANIFESTS\n$(touch x)\n"}
		keep: _map & {metadata: {name: "keep", annotations: "helm.sh/resource-policy": "keep"}}
		undeleted: _map & {metadata: {name: "undeleted", annotations: "argocd.argoproj.io/sync-options": "Prune=false, Delete=false"}}
		balancer: _balancer & {metadata: name: "balancer"}
		account: {apiVersion: "v1", kind: "ServiceAccount", metadata: {name: "migrate", annotations: {"helm.sh/hook": "pre-install", "helm.sh/hook-weight": "-1"}}}
		migrate: _job & {metadata: {name: "migrate", annotations: "helm.sh/hook": "pre-install,pre-upgrade"}}
		smoke: _job & {metadata: {generateName: "smoke-", annotations: "argocd.argoproj.io/hook": "PostSync"}}
		onFailure: _job & {metadata: {name: "on-failure", annotations: "argocd.argoproj.io/hook": "SyncFail"}}
		farewell: _job & {metadata: {name: "farewell", annotations: "helm.sh/hook": "pre-delete"}}
		_claim: {accessModes: ["ReadWriteOnce"], resources: requests: storage: "1Gi"}
		scratch: {apiVersion: "v1", kind: "PersistentVolumeClaim", metadata: name: "scratch", spec: _claim}
		db: {
			apiVersion: "apps/v1"
			kind:       "StatefulSet"
			metadata: name: "db"
			spec: {
				serviceName: "db"
				selector: matchLabels: app: "db"
				template: {metadata: labels: app: "db", spec: _pod}
				volumeClaimTemplates: [{metadata: name: "data", spec: _claim}]
			}
		}
	}
}

addons: left: {
	project:  "infra"
	onRemove: "orphan"
	selector: env: "mgmt"
	resources: balancer: _balancer & {metadata: name: "left"}
}
