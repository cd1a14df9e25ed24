package model

// Fleet holds the settings that say where the generated tree goes.
type Fleet struct {
	Name, Repo, Branch string
	// Path is the folder on the branch; empty for its root.
	Path string
	// Out is the folder for the local copy, relative to the root; empty for none.
	Out           string
	ArgoNamespace string
	// HelmVersion is the one that charts are rendered with, unless an addon names its own.
	HelmVersion HelmVersion
	AllowDelete []Permission
	// Protect names further kinds that hold data, each as "group/Kind".
	Protect []string
	// Stages is empty, or has a stage for any cluster: the last one takes those that are left over.
	Stages []Stage
	// Holds are those that the clusters state, sorted by cluster and addon.
	Holds []Hold
	// Origin locates the fields of `fleet`.
	Origin Origin
}

// Permission is one entry of fleet.allowDelete.
type Permission struct {
	Pattern string
	At      Position
}

// Cluster is a Kubernetes cluster that Argo CD deploys to.
type Cluster struct {
	Name string
	// Hub is the cluster whose Argo CD deploys here; a hub names itself.
	Hub    string
	Server string
	// Kubernetes is the version reduced to its numbers, such as "1.32.8".
	Kubernetes string
	// ArgoCD is the version of Argo CD that a hub states, such as "3.4". It may be empty.
	ArgoCD string
	// ArgoNamespace is that of its hub's Argo CD. It is empty in hand-written files.
	ArgoNamespace string
	// ApplicationNamespaces are the further ones from which a hub's Argo CD reads Applications.
	ApplicationNamespaces []string
	Labels                map[string]string
	// Registration is the hub's cluster Secret or ExternalSecret, if garboard emits one.
	Registration *Object
	// Addons has every addon of the fleet, on or off, sorted by name.
	Addons []Placement
	Origin Origin
}

// Placement says whether an addon is on for a cluster, and why.
type Placement struct {
	Addon  string
	On     bool
	Reason string
	// Orphan is set when its objects are to outlive its Application.
	Orphan bool
	// Needs names the addons that must be on with it.
	Needs []string
	// At finds the line that decides it.
	At func() Position `json:"-"`
	// UnmatchedOverrides finds the addon's overrides that do not select the cluster, each with the reason.
	// It may be nil.
	UnmatchedOverrides func() []Note `json:"-"`
}

// Project is an AppProject. Its Origin locates fields by their path in the manifest.
type Project struct {
	Resource
	// Hubs are the clusters whose Argo CD has it, named as in Application.Hub.
	Hubs []string
	// Rights is set in hand-written files. It holds the lists of the spec that permit and
	// forbid, with what global projects and the Secrets that name the project add to them.
	Rights map[string]any
	// UnreadSettings says which hand-written input, if any, failed and may give it a global project.
	UnreadSettings *Note `json:"-"`
}

// HelmVersion is a major version of Helm. Zero means that none is stated.
type HelmVersion int

// These are the versions whose output garboard gives.
const (
	Helm3 HelmVersion = 3
	Helm4 HelmVersion = 4
)
