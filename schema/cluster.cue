package schema

#Cluster: {
	// The Kubernetes version: "1.32", "1.32.8", or as the cluster reports it.
	kubernetes!: =~"^v?1\\.[0-9]{1,3}(\\.[0-9]{1,3})?([-+].*)?$" @want("a version such as \"1.32\"")
	// The cluster whose Argo CD deploys here. Absent: this cluster is a hub.
	hub?: string
	// A hub's version of Argo CD. Default: the version that its addon renders.
	argocd?: =~"^v?[0-9]{1,3}\\.[0-9]{1,3}(\\.[0-9]{1,3})?$" @want("a version such as \"3.4\"")
	// A hub's namespace for Argo CD. Default: fleet.argoNamespace.
	argoNamespace?: #Name @want("a DNS label")
	// Further namespaces from which a hub's Argo CD reads Applications.
	applicationNamespaces?: [...#Name] @want("a DNS label")
	// The API URL as the hub reaches it. Absent: the hub addresses it by name.
	server?: =~"^https?://[^\\s/@]+(/\\S*)?$" @want("a URL that starts with https:// and holds no credentials")
	// For selectors.
	labels?: [string]: string
	// Any data, for addons to read.
	vars?: {...}
	// YAML, JSON or `terraform output -json` files, layered under vars.
	varsFiles?: [...#File]
	// Files or URLs with CRDs that the cluster has from elsewhere.
	crds?: [...#Path]
	// Kinds that the cluster has from elsewhere, without a schema.
	apis?: [...#API] @want("group/version/Kind")
	// Emit the hub's cluster Secret.
	register?: #Register
	// Layered over this cluster's own Application.
	application?: #Application
	// "orphan" lets this cluster's objects outlive their Applications.
	onRemove?: "delete" | "orphan" @want("\"delete\" or \"orphan\"")
	// Why what is published of this cluster must stay as it is.
	hold?: =~"\\S" @want("a reason")
	addons?: [string]: #ClusterAddon
}

#ClusterAddon: {
	// Turns the addon on or off, whatever its selector says.
	enabled?: bool
	// Why what is published of this addon must stay as it is.
	hold?: =~"\\S" @want("a reason")
	#Override
}

// How the hub authenticates: one of aws, exec and externalSecret, or none for a hub itself.
#Register: {
	// The API server's CA certificate, as base64 of PEM.
	caData?: =~"^[A-Za-z0-9+/]+={0,2}$" @want("base64 of a PEM certificate")
	aws?: {
		// Default: the cluster's name.
		clusterName?: string
		roleARN?:     =~"^arn:" @want("an ARN")
	}
	exec?: {
		command!: string
		args?: [...string]
		env?: [string]: string
		// Default: "client.authentication.k8s.io/v1beta1".
		apiVersion?:         string
		installHint?:        string
		provideClusterInfo?: bool
		config?: {...}
	}
	// A bearer token that External Secrets reads from a ClusterSecretStore.
	externalSecret?: {
		store!: string
		key!:   string
	}
}
