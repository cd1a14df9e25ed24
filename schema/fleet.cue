package schema

// The top level of a fleet. Helpers are _hidden fields or #Definitions.
#Root: {
	fleet!: #Fleet
	projects?: [string]:   #Project
	clusters?: [string]:   #Cluster
	addons?: [string]:     #Addon
	policies?: [string]:   #Policy
	transforms?: [string]: #Transform
}

#Fleet: {
	// The git URL from which Argo CD reads the hydrated branch.
	repo!: =~"^\\S+[:/]\\S+$" @want("a git URL")
	// The hydrated branch. Default: "hydrated".
	branch?: =~"^[^-./\\s~^:?*\\[\\\\][^\\s~^:?*\\[\\\\]*$" & !~"\\.\\.|//|/\\.|@\\{|[./]$|\\.lock$" @want("a git branch name")
	// The folder on that branch. Default: its root.
	path?: !~"^/|\\\\|(^|/)(\\.\\.|(?i:\\.git))(/|$)" @want("a folder inside the branch")
	// Names the generated project and root Applications. Default: "garboard".
	name?: #Name @want("a DNS label")
	// Where compile writes. Default: "rendered". null keeps no copy.
	out?: #Path | null @want("a folder, or null")
	// Argo CD's namespace on each hub. Default: "argocd".
	argoNamespace?: #Name @want("a DNS label")
	// The Helm whose output charts give. Default: 3.
	helmVersion?: 3 | 4 @want("3 or 4")
	// Layered over every addon's Application.
	application?: #Application
	// Globs over <cluster>/<addon> or <cluster>/<addon>/<Kind>/<name> whose removal is intended.
	allowDelete?: [...string]
	// Further kinds whose deletion loses data. Either part may be a glob.
	protect?: [...=~"^([a-z0-9.*-]*/)?[A-Za-z*][A-Za-z0-9*]*$"] @want("Kind or group/Kind")
	ignore?: [...#Ignore]
	// The order in which clusters get a change. Those that no stage selects come last.
	stages?: [...#Stage]
}

// Clusters that get a change together. A cluster is in the first stage that selects it.
#Stage: {
	name!:     #Name @want("a DNS label")
	selector!: #Selector
	// How long each batch must stay healthy before the next one moves.
	soak?: =~"^([0-9]+(\\.[0-9]+)?(h|m|s|ms))+$" @want("a duration such as \"30m\"")
	// How many clusters move at once. Default: all.
	batch?: int & >=1 @want("a whole number, 1 or more")
}

// A finding that is accepted.
#Ignore: {
	rule!:   string
	reason!: =~"\\S" @want("a reason")
	// A glob over Kind/name.
	object?: string
	// A glob over cluster names.
	cluster?: string
}

// A constraint that rendered objects must satisfy.
#Policy: {
	// Each is "Kind" or "group/Kind".
	kinds!: [...=~"^([a-z0-9.-]*/)?[A-Za-z][A-Za-z0-9]*$"] @want("Kind or group/Kind")
	// Each regular field must be present in the object; `field?:` means "if present".
	require!: _
	// The clusters that it applies to. Default: all.
	selector?: #Selector
	message?:  string
	severity?: "error" | "warning" @want("\"error\" or \"warning\"")
}

// Lower-case letters, digits and "-", at most 63 of them.
#Name: =~"^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"

// A path, relative to the folder of fleet.cue.
#Path: =~"\\S"

#API: =~"^([a-z0-9.-]+/)?v[0-9][a-z0-9]*/[A-Za-z][A-Za-z0-9]*$"

// A label's value, any of a list of values, none of a list, or its presence.
#Selector: [string]: string | [...string] | {not?: [...string], exists?: bool}

// Fields of an Argo CD Application. null deletes a generated field.
#Application: {
	metadata?: {...}
	spec?: {...}
}
