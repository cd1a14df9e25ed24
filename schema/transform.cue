package schema

// A change to the objects of many addons. Transforms run in name order, after an addon's own patches.
#Transform: {
	// The clusters that it applies to. Default: all.
	selector?: #Selector
	// Globs over the names of addons. Default: all.
	addons?: [...string]
	// Set on every object and pod template. No selector is changed.
	labels?: [string]: string
	// Set on every object and pod template.
	annotations?: [string]: string
	// Added to every pod that lacks them.
	tolerations?: [...#Toleration]
	// Set on every pod.
	nodeSelector?: [string]: string
	// Added to every pod that lacks them.
	imagePullSecrets?: [...#PullSecret] @want("the name of a Secret")
	// As an addon's, but each may match nothing.
	patches?: [...#Patch]
	images?: {
		// From a registry, or a path in one, to what replaces it. The longest match wins.
		rewrite?: [string]: string
		// Add each image's digest, and keep it in the lock.
		pin?: bool
	}
}

#Toleration: {
	key?:      string
	operator?: "Equal" | "Exists" | "Lt" | "Gt" @want("\"Equal\", \"Exists\", \"Lt\" or \"Gt\"")
	value?:    string
	effect?:   "NoSchedule" | "PreferNoSchedule" | "NoExecute" @want("\"NoSchedule\", \"PreferNoSchedule\" or \"NoExecute\"")

	tolerationSeconds?: int @want("a whole number")
}

#PullSecret: =~"^\\S+$" | {name!: =~"^\\S+$" @want("the name of a Secret")}
