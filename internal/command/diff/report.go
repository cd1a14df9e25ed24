// Package diff says what publishing a compiled fleet would do to its clusters:
// which objects and fields change, what Argo CD makes of that, and what is dangerous.
package diff

import (
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/command/diff/predict"
	"github.com/garboard/garboard/internal/fields"
	"github.com/garboard/garboard/internal/ruleid"
)

// Report is the difference between a published tree and a new one. It holds no secret's value.
type Report struct {
	// Against says what the new tree was compared with.
	Against string   `json:"against"`
	Summary Summary  `json:"summary"`
	Changes []Change `json:"changes"`
	// Grid has a cell for each addon on each cluster, changed or not.
	Grid []Cell `json:"-"`
}

// Compared is false for the zero Report, which stands for a fleet that did not compile.
func (r Report) Compared() bool { return r.Against != "" }

// Summary is the blast radius. It counts an object once for each cluster.
type Summary struct {
	Clusters Names  `json:"clusters"`
	Addons   Names  `json:"addons"`
	Objects  Counts `json:"objects"`
	// Effects counts what happens on the clusters, where Objects counts what happens in git.
	Effects  map[predict.Effect]int `json:"effects"`
	Charts   []Upgrade              `json:"charts"`
	Images   []Upgrade              `json:"images"`
	Restarts []Restart              `json:"restarts"`
	Dangers  []Danger               `json:"dangers"`
	// UnmanagedCRDs stay on their clusters, but no addon has them any more.
	UnmanagedCRDs []UnmanagedCRD `json:"unmanagedCRDs,omitempty"`
	// Stages is filled in for a preview of a fleet with stages.
	Stages []StageChange `json:"stages,omitempty"`
	Held   []Held        `json:"held,omitempty"`
	// RestUnknown says that Stages lacks the clusters outside the selection, since those could not be compiled.
	RestUnknown bool `json:"restUnknown,omitempty"`
	// HandWritten says that there is no fleet, and that each addon is an Application or ApplicationSet.
	HandWritten bool `json:"-"`
	// NotRendered has what the change reaches, but whose objects are not all known on both sides.
	NotRendered []NotRendered `json:"notRendered,omitempty"`
}

// NotRendered is an Application, ApplicationSet or root that may change in more than the report shows.
type NotRendered struct {
	Addon string `json:"addon"`
	// Side is "before", "after" or "both".
	Side     string   `json:"side"`
	Reason   string   `json:"reason"`
	Clusters []string `json:"clusters"`
}

// Names sorts clusters or addons by what happens to them.
type Names struct {
	Added   []string `json:"added"`
	Changed []string `json:"changed"`
	Removed []string `json:"removed"`
}

// Counts are numbers of objects.
type Counts struct {
	Added   int `json:"added"`
	Changed int `json:"changed"`
	Removed int `json:"removed"`
}

func (c *Counts) count(action fields.Action) {
	switch action {
	case fields.Added:
		c.Added++
	case fields.Removed:
		c.Removed++
	default:
		c.Changed++
	}
}

// Upgrade is a chart or image that changes, in either direction.
type Upgrade struct {
	Addon    string   `json:"addon"`
	Old      string   `json:"old"`
	New      string   `json:"new"`
	Clusters []string `json:"clusters"`
}

// Restart is a workload whose pods will be replaced.
type Restart struct {
	Addon    string   `json:"addon"`
	Object   string   `json:"object"`
	Clusters []string `json:"clusters"`
}

// UnmanagedCRD is a CRD that leaves an addon, and that no other takes over.
type UnmanagedCRD struct {
	Addon    string   `json:"addon"`
	Name     string   `json:"name"`
	Clusters []string `json:"clusters"`
}

// The kinds of Danger. All but the last are also the ids of rules.
const (
	Deletion        = string(ruleid.Deletion)
	ImmutableChange = string(ruleid.ImmutableChange)
	MovedObject     = string(ruleid.MovedObject)
	ScaleDown       = string(ruleid.ScaleDown)
	SpokeRole       = string(ruleid.SpokeRole)
	Stranded        = string(ruleid.Stranded)
	ProjectRights   = "project-rights"
)

// Danger is a change that deserves a second look. A permitted deletion is still one.
type Danger struct {
	Kind      string   `json:"kind"`
	Message   string   `json:"message"`
	Permitted bool     `json:"permitted,omitempty"`
	Clusters  []string `json:"clusters"`
}

// Identity names an object within an addon.
type Identity = hydrated.Identity

// Unchanged is the action of an object that is the same in git, but on which the step has an effect.
const Unchanged fields.Action = "unchanged"

// Change is what happens to one object on all the clusters where it does.
type Change struct {
	// Addon is empty for projects, cluster Secrets and the Applications above addons.
	Addon string `json:"addon,omitempty"`
	Identity
	Action   fields.Action `json:"action"`
	Clusters []string      `json:"clusters"`
	// Effects leave out the clusters on which nothing happens, as for a hook that Argo CD never runs.
	Effects []Effect `json:"effects"`
	// Edits hold each field's change once. For an added object they are its content.
	Edits []Edit `json:"edits,omitempty"`
}

// Effect is what becomes of an object on some clusters.
type Effect struct {
	Clusters []string       `json:"clusters"`
	Effect   predict.Effect `json:"effect"`
	Reason   predict.Reason `json:"reason,omitempty"`
	// Waits is what must happen first, where publishing alone does not bring the effect about.
	Waits predict.Wait `json:"waits,omitempty"`
	// Race is set where the effect depends on which Application acts first. Effect is then the worse one.
	Race bool `json:"race,omitempty"`
}

// Edit holds the fields that change alike on some clusters.
type Edit struct {
	Clusters []string       `json:"clusters"`
	Fields   []fields.Field `json:"fields"`
}

// Relabelled reports whether nothing changes but version labels.
func (c Change) Relabelled() bool {
	for _, edit := range c.Edits {
		for _, field := range edit.Fields {
			if !field.VersionLabel {
				return false
			}
		}
	}
	return c.Action == fields.Changed
}

// Cell is one addon on one cluster.
type Cell struct {
	Cluster, Addon string
	// Action is empty where nothing changes.
	Action  fields.Action
	Objects Counts
	Danger  bool
}
