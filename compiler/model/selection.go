package model

// Selection picks a part of a fleet. An addon on a cluster is selected when it
// passes all the tests, and an empty test passes everything.
type Selection struct {
	// Clusters and Addons are globs, of which one must match.
	Clusters []string
	Addons   []string
	// Labels is a selector of clusters, written as for kubectl.
	Labels string
	// Stage is the name of one of the fleet's stages.
	Stage string
	// WithHubs also makes the folder of each selected cluster's hub, and those of all its addons, for a caller
	// that compares or commits the files. That may evaluate, but not render, other clusters.
	WithHubs bool
}

// IsEverything reports whether the selection has no test.
func (s Selection) IsEverything() bool {
	return len(s.Clusters) == 0 && len(s.Addons) == 0 && s.Labels == "" && s.Stage == ""
}

// Totals counts what a run on a fleet has compiled.
type Totals struct {
	Clusters int
	// Addons counts an addon once for each cluster that has it.
	Addons int
}
