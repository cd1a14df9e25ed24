package schema

#Addon: {
	// The AppProject. Required, and never "default".
	project?: string
	// Default: the addon's name.
	namespace?: #Name @want("a DNS label")
	// The clusters that it is on for. {} is every cluster; absent is none.
	selector?: #Selector
	// Addons to create first, which must be on wherever this one is.
	needs?: [...string]
	// Addons to create first, where they are on.
	after?: [...string]
	// Create it before every addon that it does not need itself.
	first?: bool
	// Filled in with name, server, kubernetes, labels and vars. State what the addon requires, or write `cluster: _`.
	cluster?: _
	// Typed settings with defaults, which overrides may set.
	params?: {...}
	helm?: #Helm
	// A folder with a kustomization.
	kustomize?: #Path
	manifests?: [...#Manifests]
	// Objects written in CUE, under any keys.
	resources?: {...}
	patches?: [...#Patch]
	// Kinds that the addon's controller creates at run time.
	apis?: [...#API] @want("group/version/Kind")
	overrides?: [...{
		selector!: #Selector
		#Override
	}]
	// Layered over the generated Application.
	application?: #Application
	// "orphan" lets the objects outlive the Application.
	onRemove?: "delete" | "orphan" @want("\"delete\" or \"orphan\"")
	ignore?: [...#Ignore]
}

#Helm: {
	// A folder or archive in the fleet; with repo, a name; with git, a path.
	chart!: #Path
	repo?:  =~"^(https?|oci)://\\S+$" @want("a URL that starts with https:// or oci://")
	git?:   =~"^\\S+[:/]\\S+$"        @want("a git URL")
	// With repo, an exact version; with git, a tag or commit.
	version?: string
	// Default: the addon's name.
	release?: string
	valuesFiles?: [...#File]
	values?: {...}
	skipCrds?: bool
	// The Helm whose output the chart gives. Default: fleet.helmVersion.
	helmVersion?: 3 | 4 @want("3 or 4")
}

// Later wins, maps merge, lists replace and null deletes; manifests and patches append.
#Override: {
	// The chart's version.
	version?: string
	// The Helm whose output the chart gives.
	helmVersion?: 3 | 4 @want("3 or 4")
	params?: {...}
	// Helm values to take back from the earlier layers, such as "logs" or "a.b".
	unset?: [...=~"\\S"] @want("the key of a value, such as \"a.b\"")
	valuesFiles?: [...#File]
	values?: {...}
	manifests?: [...#Manifests]
	resources?: {...}
	patches?: [...#Patch]
	application?: #Application
	onRemove?:    "delete" | "orphan" @want("\"delete\" or \"orphan\"")
}

#File: #Path | {path!: #Path, optional?: bool}

// A file, a folder, a URL, or a path in a git repository.
#Manifests: #Path | {git!: string, ref!: string, path?: string}

#Patch: {
	target?: {
		group?:              string
		version?:            string
		kind?:               string
		name?:               string
		namespace?:          string
		labelSelector?:      string
		annotationSelector?: string
	}
	// An object (strategic merge), a list (JSON 6902), or either as text.
	patch?: string | {...} | [...]
	// A file that holds the patch.
	path?: #Path
	// Whether it may match nothing.
	optional?: bool
}
