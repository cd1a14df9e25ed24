package diff

// ClusterState is where a cluster stands against the hydrated branch.
type ClusterState struct {
	Name string `json:"name"`
	// Hub is the hub that the fleet gives it or, if the fleet no longer has the cluster, the published one.
	Hub string `json:"hub"`
	// Stage is the later of its published and its desired stage. It is empty if the fleet has no stages.
	Stage string `json:"stage"`
	// SourceCommit is the commit from which the cluster was last published as a whole; empty if it never was.
	SourceCommit string `json:"sourceCommit"`
	// AddonCommits has the addons that are at another source commit.
	AddonCommits map[string]string `json:"addonCommits,omitempty"`
	// Held says that the whole cluster is held, and Hold why.
	Held bool   `json:"held"`
	Hold string `json:"hold,omitempty"`
	// HeldAddons has the reason for each addon with a hold of its own.
	HeldAddons map[string]string `json:"heldAddons,omitempty"`
	// Pending names the addons that differ from the branch, held or not.
	Pending []string `json:"pending"`
	// OwnFilesPending says that its own Application or its cluster Secret differs from the branch.
	OwnFilesPending bool `json:"-"`
	// Waiting says that publishing the cluster would make a commit: for an addon, for its own files or its hub's,
	// or to record a hold or a stage. So even a held cluster can be waiting.
	Waiting bool `json:"waiting"`
	// New marks a cluster that is not published yet, and Removed one that the fleet no longer has.
	New     bool `json:"new,omitempty"`
	Removed bool `json:"removed,omitempty"`
}
