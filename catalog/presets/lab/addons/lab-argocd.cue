// A small Argo CD, written out so that the lab compiles without a download. Its
// CRDs have no schemas and its Redis no password: beyond kind, use `garboard add argocd`.
package fleet

import "strings"

addons: "lab-argocd": {
	project:   "infra"
	namespace: "argocd"
	params: {
		image:      *"quay.io/argoproj/argocd:v3.5.1" | string
		redisImage: *"public.ecr.aws/docker/library/redis:8.2.3-alpine" | string
	}

	// Argo CD reads only the ConfigMaps and Secrets that have this label.
	resources: [_]: metadata: labels: "app.kubernetes.io/part-of": "argocd"

	for each in ["Application", "ApplicationSet", "AppProject"] {
		let resource = strings.ToLower(each) + "s"
		resources: (each): {
			apiVersion: "apiextensions.k8s.io/v1"
			kind:       "CustomResourceDefinition"
			metadata: name: "\(resource).argoproj.io"
			spec: {
				group: "argoproj.io"
				scope: "Namespaced"
				names: {kind: each, plural: resource}
				versions: [{
					name:    "v1alpha1"
					served:  true
					storage: true
					schema: openAPIV3Schema: {type: "object", "x-kubernetes-preserve-unknown-fields": true}
					if each == "Application" {
						additionalPrinterColumns: [
							{name: "Sync", type: "string", jsonPath: ".status.sync.status"},
							{name: "Health", type: "string", jsonPath: ".status.health.status"},
						]
					}
				}]
			}
		}
	}

	for each in ["cm", "gpg-keys-cm", "rbac-cm", "ssh-known-hosts-cm", "tls-certs-cm"] {
		resources: (each): {apiVersion: "v1", kind: "ConfigMap", metadata: name: "argocd-\(each)"}
	}
	resources: cm: data: {
		// Watch only the kinds that a spoke's role may list.
		"resource.respectRBAC": "normal"
		// Makes each wave of Applications wait for the one before.
		"resource.customizations.health.argoproj.io_Application": """
			local s = obj.status or {}
			local landed = (s.sync or {}).status == "Synced" or (s.operationState or {}).phase == "Succeeded"
			if not landed or s.health == nil then return {status = "Progressing", message = "not synced yet"} end
			return {status = s.health.status, message = s.health.message or ""}
			"""
	}
	// The server fills it in.
	resources: secret: {apiVersion: "v1", kind: "Secret", metadata: name: "argocd-secret"}

	resources: account: {apiVersion: "v1", kind: "ServiceAccount", metadata: name: "argocd"}
	resources: role: {
		apiVersion: "rbac.authorization.k8s.io/v1"
		kind:       "ClusterRole"
		metadata: name: "argocd"
		rules: [{apiGroups: ["*"], resources: ["*"], verbs: ["*"]}]
	}
	resources: binding: {
		apiVersion: "rbac.authorization.k8s.io/v1"
		kind:       "ClusterRoleBinding"
		metadata: name: "argocd"
		roleRef: {apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "argocd"}
		subjects: [{kind: "ServiceAccount", name: "argocd", namespace: "argocd"}]
	}

	// The parts find each other by these names and ports.
	let parts = {
		"argocd-application-controller": {port: 8082, account: "argocd", image: params.image, args: ["argocd-application-controller"]}
		"argocd-server": {port: 8080, account: "argocd", image: params.image, args: ["argocd-server", "--insecure"]}
		"argocd-repo-server": {port: 8081, account: "default", image: params.image, args: ["argocd-repo-server"]}
		"argocd-redis": {port: 6379, account: "default", image: params.redisImage, args: ["--save", ""]}
	}
	for each, part in parts {
		let pods = {"app.kubernetes.io/name": each}
		resources: "\(each) service": {
			apiVersion: "v1"
			kind:       "Service"
			metadata: name: each
			spec: {selector: pods, ports: [{port: part.port}]}
		}
		resources: "\(each) deployment": {
			apiVersion: "apps/v1"
			kind:       "Deployment"
			metadata: name: each
			spec: selector: matchLabels: pods
			spec: template: metadata: labels: pods
			spec: template: spec: {
				serviceAccountName: part.account
				// Kubernetes would set variables such as ARGOCD_SERVER_PORT, which could pass for settings.
				enableServiceLinks: false
				containers: [{
					name:  each
					image: part.image
					args:  part.args
					env: [
						{name: "ARGOCD_GPG_ENABLED", value: "false"},
						// In seconds. Until a sync ends, its Application takes no later commit, not even a revert.
						if each == "argocd-application-controller" {
							name:  "ARGOCD_APPLICATION_CONTROLLER_SYNC_TIMEOUT"
							value: "300"
						},
					]
					readinessProbe: tcpSocket: port: part.port
					volumeMounts: [{name: "plugins", mountPath: "/home/argocd/cmp-server/plugins"}]
				}]
				volumes: [{name: "plugins", emptyDir: {}}]
			}
		}
	}
}
