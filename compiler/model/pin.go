package model

// Pin is the version of a remote chart or git source that an addon has on one cluster.
type Pin struct {
	Cluster, Addon string
	// Kubernetes is the cluster's version.
	Kubernetes string
	Upstream
	// Version is a chart's version or a git ref, and At the field that decides it.
	Version string
	At      Position
	// Overridden is set when that field is in an override, or in the cluster's entry for the addon.
	Overridden bool
	// Inputs finds the vars, labels and params that the version is made from. It evaluates the addon.
	Inputs func() []Note `json:"-"`
	// HelmVersion and Values are set for a chart.
	HelmVersion HelmVersion
	Values      []Layer
}

// Upstream is where the versions of a source come from. Either Repo or Git is set.
type Upstream struct {
	Repo, Git string
	// Chart is a chart's name in Repo, or its path in Git. It is empty for plain manifests.
	Chart string
}

// Release is a version of a chart, or a tag, with what is known of it.
type Release struct {
	Version    string
	Deprecated bool
	// KubeVersion is the range of Kubernetes versions that a chart admits; empty for any.
	KubeVersion string
}

// Chart is one version of a chart, as far as that can be known without rendering it.
type Chart struct {
	Release
	// Defaults holds the default values, with those of the subcharts.
	Defaults map[string]any
	// Keys are the paths of the values that its templates read by name, sorted.
	Keys []Path
	// Files holds the text of its other files, such as README.md, by path.
	Files map[string]string
	// Unread returns the outermost paths, among some values, that nothing in it reads.
	Unread func([]Layer) []Path `json:"-"`
}

// VersionOverride is an entry of an addon's overrides that sets a version.
type VersionOverride struct {
	Version string
	// At is its field `version`.
	At Position
	// IsAlone is set when the entry has nothing else but its selector.
	IsAlone bool
}
