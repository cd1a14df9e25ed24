package diff

import (
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/git/objects"
)

// Compiled is a fleet that compiled without error.
type Compiled struct {
	Fleet    model.Fleet
	Clusters []model.Cluster
	// Files are sorted by path. Only their paths, bytes and digests are read.
	Files  []model.File
	Commit SourceCommit
	// AllowDelete holds the globs of the command line.
	AllowDelete []string
	// Selects says what is to change; the rest stays as it is published. Nil selects everything.
	// The addon is "" for a cluster's own files. It is also asked about what is published but no longer in the fleet.
	Selects func(cluster, addon string) bool
	// Rendered reports whether Files has all of a cluster's files. Nil means that it has the whole fleet's.
	Rendered func(cluster string) bool
	// WholeFleet returns what Files would be without a selection, or nil if that cannot be had. It may be nil itself.
	// It is called only to learn what waits outside the selection.
	WholeFleet func() []model.File
	// CheckCluster applies the compiler's rules to a cluster that has just some addons. It may be nil.
	CheckCluster func(cluster string, addons []*model.Application) []model.Diagnostic
}

// Plan is what publishing would do.
type Plan struct {
	// Tree is the baseline with garboard's files replaced.
	Tree objects.Hash
	// PreparesFor is the tree of the change itself, if Tree is only its first step.
	PreparesFor objects.Hash
	Report      Report
	Diagnostics []model.Diagnostic
	// HasRecords says that the baseline records source commits. Replaces then has those of what changes.
	HasRecords bool
	Replaces   []string
	// OnlyRecords says that nothing but the records of stages and holds may change.
	OnlyRecords bool
}

// Compare plans the step from a published folder, which is the zero hash if there is none yet.
// generated is the result of draft.AddFiles(compiled.Files).
func Compare(draft *objects.Draft, baseline, generated objects.Hash, compiled Compiled) (*Plan, error) {
	c, err := compose(draft, baseline, generated, compiled)
	if err != nil {
		return nil, err
	}
	plan, err := c.newRecorder(c.next).plan()
	if err != nil {
		return nil, err
	}
	// An entry may be there for what is not selected, or is held.
	if compiled.Selects == nil && len(c.holds) == 0 {
		plan.Diagnostics = slices.Concat(plan.Diagnostics, c.permissions.unused())
	}
	return plan, c.summarize(&plan.Report.Summary)
}

// Restore plans the step that puts what is selected back to what an earlier folder of the branch held.
// source returns the source commit of that folder, and is called only if the folder has no records.
func Restore(
	draft *objects.Draft, baseline, earlier objects.Hash, source func() string, compiled Compiled,
) (*Plan, error) {
	// What the fleet's addons need of each other says nothing about an earlier tree.
	compiled.Clusters = slices.Clone(compiled.Clusters)
	for i := range compiled.Clusters {
		compiled.Clusters[i].Addons = nil
	}
	c, err := compose(draft, baseline, earlier, compiled)
	if err != nil {
		return nil, err
	}
	records, err := readRecords(c.desired)
	if err != nil {
		return nil, err
	}
	r := c.newRecorder(c.next)
	r.restored = new(withSources(records, c.desired, source))
	return r.plan()
}

// compare returns the step from the published tree to another.
func (c *composition) compare(next *hydrated.Tree) *comparison {
	return newComparison(c.published, next, c.compiled, c.permissions)
}

func (r *recorder) plan() (*Plan, error) {
	step := r.compare(r.tree)
	hazards := step.hazards()
	r.checkSplits()
	r.checkHeldObjects(step)
	plan := &Plan{
		Report:      step.report(hazards),
		Diagnostics: slices.Concat(r.findings, diagnostics(hazards, "add %s to the list fleet.allowDelete")),
	}
	if err := r.mark(plan); err != nil {
		return nil, err
	}
	return plan, nil
}
