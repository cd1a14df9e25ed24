// Argo CD, managing itself, from its Helm chart.
package fleet

import (
	"encoding/csv"
	"encoding/yaml"
)

addons: argocd: {
	project: *"infra" | string
	// The same as fleet.argoNamespace.
	namespace: "argocd"

	cluster: vars: {
		if params.ingress.enabled {
			certificateArn!: =~"^arn:aws[-a-z]*:acm:"
		}
		if (params.ingress.enabled || params.sso.issuer != "") && params.ingress.host == "" {
			domain!: =~"^([a-z0-9]([-a-z0-9]*[a-z0-9])?\\.)+[a-z][-a-z0-9]*$"
		}
	}
	params: {
		// Replicated Redis, and two of each stateless part. It needs three nodes.
		highAvailability: *false | bool
		// An ALB for https://<host>, which needs aws-load-balancer-controller.
		ingress: {
			enabled: *false | bool
			scheme:  *"internal" | "internet-facing"
			// Where users reach Argo CD and SSO sends them back, with or without the ALB. Default: argocd.<domain>.
			host: *"" | =~"^[a-z0-9][-.a-z0-9]*$"
		}
		// Login through OpenID Connect, which an issuer turns on.
		sso: {
			issuer:   *"" | =~"^https://"
			clientId: *"argocd" | string
			// Where the store has the client's secret.
			key: *"/argocd/sso-client-secret" | string
			// The role of each group. A deployer may look and sync; anyone else sees nothing.
			groups: [string]: "admin" | "deployer" | "readonly"
		}
		// How long a sync may take, in seconds. Until it ends, its Application takes no later commit, not even a revert.
		syncTimeout: *1200 | int & >0
		// The built-in admin account. Turn it off once SSO works.
		admin: *true | bool
		// Credentials for a private repository, which a key turns on.
		repository: {
			// Where the store has a token or, for an SSH URL, a private key.
			key:      *"" | string
			url:      *fleet.repo | string
			username: *"git" | string
		}
		// The ClusterSecretStore for both keys, which needs external-secrets.
		store: *"aws" | string
		// The IAM role from which Argo CD assumes those of EKS spokes.
		roleArn: *"" | =~"^arn:aws[-a-z]*:iam::[0-9]{12}:role/"
	}

	let hostname = [if params.ingress.host != "" {params.ingress.host}, "argocd.\(cluster.vars.domain)"][0]
	let hasHostname = params.ingress.enabled || params.ingress.host != "" || params.sso.issuer != ""

	// The data of argocd-cm.
	let settings = {
		"admin.enabled": "\(params.admin)"
		// Watch only the kinds that a spoke's role may list.
		"resource.respectRBAC": "normal"
		// Makes each wave of Applications wait for the one before.
		"resource.customizations.health.argoproj.io_Application": """
			local s = obj.status or {}
			local landed = (s.sync or {}).status == "Synced" or (s.operationState or {}).phase == "Succeeded"
			if not landed or s.health == nil then return {status = "Progressing", message = "not synced yet"} end
			return {status = s.health.status, message = s.health.message or ""}
			"""
		if hasHostname {
			url: "https://\(hostname)"
		}
		if params.sso.issuer != "" {
			"oidc.config": yaml.Marshal({
				name:         "SSO"
				issuer:       params.sso.issuer
				clientID:     params.sso.clientId
				clientSecret: "$argocd-sso:clientSecret"
				requestedScopes: ["openid", "profile", "email", "groups"]
			})
		}
	}

	// The data of argocd-rbac-cm.
	let access = {
		"policy.csv": csv.Encode([
			["p", "role:deployer", "applications", "sync", "*/*", "allow"],
			["g", "role:deployer", "role:readonly"],
			for group, role in params.sso.groups {["g", group, "role:\(role)"]},
		])
	}

	let albAnnotations = {
		"alb.ingress.kubernetes.io/certificate-arn":  cluster.vars.certificateArn
		"alb.ingress.kubernetes.io/healthcheck-path": "/healthz"
		"alb.ingress.kubernetes.io/listen-ports":     #"[{"HTTP": 80}, {"HTTPS": 443}]"#
		"alb.ingress.kubernetes.io/scheme":           params.ingress.scheme
		"alb.ingress.kubernetes.io/ssl-redirect":     "443"
		"alb.ingress.kubernetes.io/target-type":      "ip"
	}

	// The chart renders a ServiceMonitor only on a cluster that has its CRD.
	let monitored = {metrics: {enabled: true, serviceMonitor: enabled: true}}

	helm: {
		repo:    "https://argoproj.github.io/argo-helm"
		chart:   "argo-cd"
		version: "10.1.1"
		values: {
			configs: {cm: settings, rbac: access}
			configs: "params": "controller.sync.timeout.seconds": params.syncTimeout
			dex: enabled: false
			controller:     monitored
			server:         monitored
			repoServer:     monitored
			applicationSet: monitored
			// A push webhook may list only some of the changed files, so it is no reason to keep cached manifests.
			server: env: [{name: "ARGOCD_WEBHOOK_MANIFEST_CACHE_WARM_DISABLED", value: "true"}]
			if params.highAvailability {
				"redis-ha": enabled: true
				for part in ["server", "repoServer", "applicationSet"] {
					(part): {replicas: 2, pdb: {enabled: true, maxUnavailable: 1}}
				}
			}
			if hasHostname {
				global: domain: hostname
			}
			if params.ingress.enabled {
				// TLS ends at the ALB.
				configs: "params": "server.insecure": true
				server: ingress: {enabled: true, ingressClassName: "alb", annotations: albAnnotations}
			}
			if params.roleArn != "" {
				for part in ["controller", "server"] {
					(part): serviceAccount: annotations: "eks.amazonaws.com/role-arn": params.roleArn
				}
			}
		}
	}

	// Argo CD creates this project wide open if it is missing.
	resources: defaultProject: {
		apiVersion: "argoproj.io/v1alpha1"
		kind:       "AppProject"
		metadata: {name: "default", namespace: "argocd"}
		spec: {
			description: "Permits nothing"
			sourceRepos: []
			destinations: []
			clusterResourceWhitelist: []
			clusterResourceBlacklist: [{group: "*", kind: "*"}]
			namespaceResourceBlacklist: [{group: "*", kind: "*"}]
		}
	}

	if params.repository.key != "" {
		resources: repository: {
			apiVersion: "external-secrets.io/v1"
			kind:       "ExternalSecret"
			metadata: {name: "argocd-repository", namespace: "argocd"}
			spec: {
				secretStoreRef: {kind: "ClusterSecretStore", name: params.store}
				data: [{secretKey: "credential", remoteRef: key: params.repository.key}]
				target: template: {
					metadata: labels: "argocd.argoproj.io/secret-type": "repository"
					data: url: params.repository.url
					if params.repository.url =~ "^https?://" {
						data: {username: params.repository.username, password: "{{ .credential | trim }}"}
					}
					if params.repository.url !~ "^https?://" {
						data: sshPrivateKey: "{{ .credential }}"
					}
				}
			}
		}
	}

	if params.sso.issuer != "" {
		resources: sso: {
			apiVersion: "external-secrets.io/v1"
			kind:       "ExternalSecret"
			metadata: {name: "argocd-sso", namespace: "argocd"}
			spec: {
				secretStoreRef: {kind: "ClusterSecretStore", name: params.store}
				data: [{secretKey: "clientSecret", remoteRef: key: params.sso.key}]
				// Argo CD reads only the Secrets that have this label.
				target: template: metadata: labels: "app.kubernetes.io/part-of": "argocd"
			}
		}
	}
}
