package schema

// The spec of an Argo CD AppProject, with metadata and hubs.
#Project: {
	// The hubs that have this project. Default: all.
	hubs?: [...string]
	// What differs on a hub: maps merge, and lists replace.
	perHub?: [string]: #ProjectFields
	#ProjectFields
}

#ProjectFields: {
	metadata?: {
		labels?: [string]:      string
		annotations?: [string]: string
		finalizers?: [...string]
	}

	description?: string
	// Also limits where the project's addons may take charts, bases and URLs from.
	sourceRepos?: [...string]
	sourceNamespaces?: [...string]
	destinations?: [...{name?: string, server?: string, namespace?: string}]
	clusterResourceWhitelist?: [...{#GroupKind, name?: string}]
	clusterResourceBlacklist?: [...{#GroupKind, name?: string}]
	namespaceResourceWhitelist?: [...#GroupKind]
	namespaceResourceBlacklist?: [...#GroupKind]
	permitOnlyProjectScopedClusters?: bool
	destinationServiceAccounts?: [...{server!: string, namespace?: string, defaultServiceAccount!: string}]
	orphanedResources?: {
		warn?: bool
		ignore?: [...{group?: string, kind?: string, name?: string}]
	}
	roles?: [...{
		name!:        string
		description?: string
		groups?: [...string]
		policies?: [...string]
		jwtTokens?: [...{iat!: int, exp?: int, id?: string}]
	}]
	signatureKeys?: [...{keyID!: string}]
	sourceIntegrity?: {...}
	syncWindows?: [...{
		kind?:     "allow" | "deny" @want("\"allow\" or \"deny\"")
		schedule?: string
		duration?: string
		timeZone?: string
		applications?: [...string]
		clusters?: [...string]
		namespaces?: [...string]
		manualSync?:  bool
		syncOverrun?: bool
		andOperator?: bool
		description?: string
	}]
}

// The core group is "".
#GroupKind: {group!: string, kind!: string}
