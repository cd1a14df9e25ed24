package model

// Coverage says how much of a hand-written repository was checked. Found is Rendered plus the sum of Skipped.
type Coverage struct {
	// Found counts the Applications, and Rendered those of which every object is known.
	Found    int `json:"found"`
	Rendered int `json:"rendered"`
	// Skipped counts the others, by reason. It is never nil.
	Skipped map[SkipReason]int `json:"skipped"`
	// Partial counts the skipped Applications of which some objects were still checked.
	Partial int `json:"partial"`
	// StandInValues counts the Applications that hold a stand-in for a value which a root chart's installer gives.
	StandInValues int `json:"standInValues"`
	// UnexpandedSets counts the ApplicationSets, and UnreadRoots the files, charts
	// and kustomizations that nothing deploys, which may give more Applications than were found.
	UnexpandedSets int `json:"unexpandedSets"`
	UnreadRoots    int `json:"unreadRoots"`
	// HelmVersion is the Helm that rendered the charts.
	HelmVersion HelmVersion `json:"helmVersion"`
}

// SkipReason says why not all of an Application's objects are known.
type SkipReason string

// Later releases may add reasons.
const (
	// SkipFailed is a source with a fault.
	SkipFailed SkipReason = "failed"
	// SkipUnavailable is a chart, file or repository that could not be had.
	SkipUnavailable SkipReason = "unavailable"
	// SkipPlugin is a source that needs another program.
	SkipPlugin SkipReason = "plugin"
	// SkipNoCluster is an Application that was made for a stand-in cluster.
	SkipNoCluster SkipReason = "no-cluster"
	// SkipUnsupported is anything else that garboard does not evaluate.
	SkipUnsupported SkipReason = "unsupported"
)
