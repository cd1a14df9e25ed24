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
	Files []model.File
	// AllowDelete holds the globs of the command line.
	AllowDelete []string
	// Selects says what is to change; the rest stays as it is published. Nil selects everything.
	// The addon is "" for a cluster's own files. It is also asked about what is published but no longer in the fleet.
	Selects func(cluster, addon string) bool
}

// Plan is what publishing would do.
type Plan struct {
	// Tree is the baseline with garboard's files replaced.
	Tree        objects.Hash
	Report      Report
	Diagnostics []model.Diagnostic
}

// Compare plans the step from a published folder, which is the zero hash if there is none yet.
// generated is the result of draft.AddFiles(compiled.Files).
func Compare(draft *objects.Draft, baseline, generated objects.Hash, compiled Compiled) (*Plan, error) {
	c, err := compareWithFleet(draft, baseline, generated, compiled)
	if err != nil {
		return nil, err
	}
	plan, err := c.plan()
	if err != nil {
		return nil, err
	}
	// An entry may be there for what is not selected.
	if compiled.Selects == nil {
		plan.Diagnostics = slices.Concat(plan.Diagnostics, c.permissions.unused())
	}
	return plan, nil
}

func compareWithFleet(draft *objects.Draft, baseline, generated objects.Hash, compiled Compiled) (*comparison, error) {
	reader := hydrated.NewReader(draft)
	published := reader.Tree(baseline)
	permissions := newPermissions(compiled)

	next, err := nextTree(draft, published, reader.Tree(generated), compiled.Selects)
	if err != nil {
		return nil, err
	}
	next, err = keepDeleteHooks(draft, published, next, permissions)
	if err != nil {
		return nil, err
	}
	return newComparison(published, next, compiled, permissions), nil
}

func (c *comparison) plan() (*Plan, error) {
	hazards := c.hazards()
	plan := &Plan{Tree: c.after.Root, Report: c.report(hazards), Diagnostics: diagnostics(hazards)}
	if err := c.after.Err(); err != nil {
		return nil, err
	}
	return plan, nil
}
