package model

import "time"

// Stage is a group of clusters that get a change together.
type Stage struct {
	Name string
	// Soak is how long a batch must stay healthy before the next one moves.
	Soak time.Duration
	// Batch is how many clusters move at once; 0 for all.
	Batch int
	// Selects reports whether the stage's selector matches a cluster's labels.
	Selects func(labels map[string]string) bool `json:"-"`
}

// Hold keeps what is published of a cluster, or of one of its addons.
type Hold struct {
	// Addon is empty when the whole cluster is held.
	Cluster, Addon string
	Reason         string
	At             Position
	// Failed is set when what is held has an error. The tree then lacks its files.
	Failed bool
}

// PublishedCluster is a cluster as the hydrated branch has it.
type PublishedCluster struct {
	Name, Hub string
	// Stage and Labels are empty if the branch does not record them.
	Stage  string
	Labels map[string]string
	Addons []string
}
