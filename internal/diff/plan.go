package diff

import (
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/layout"
)

// Compiled is a fleet that compiled without error.
type Compiled struct {
	Fleet    model.Fleet
	Clusters []model.Cluster
	// Files are sorted by path.
	Files []model.File
	// AllowDelete holds the globs of the command line.
	AllowDelete []string
}

// Plan is what publishing would do.
type Plan struct {
	// Tree is the baseline with garboard's files replaced.
	Tree        objects.Hash
	Report      Report
	Diagnostics []model.Diagnostic
}

// Compare plans the step from a published folder, which is the zero hash if there is none yet.
// tree is the result of draft.AddFiles(compiled.Files).
func Compare(draft *objects.Draft, baseline, tree objects.Hash, compiled Compiled) (*Plan, error) {
	permits := newPermissions(compiled)
	tree, err := keepDeleteHooks(draft, baseline, tree, permits)
	if err != nil {
		return nil, err
	}
	if tree, err = replaceOwned(draft, baseline, tree); err != nil {
		return nil, err
	}
	c := &comparison{documents: newDocuments(draft), before: baseline, after: tree, compiled: compiled}
	if err := c.load(); err != nil {
		return nil, err
	}
	removals, err := c.removals()
	if err != nil {
		return nil, err
	}
	hazards := c.deletionHazards(removals, permits)
	hazards = append(hazards, c.changeHazards()...)
	plan := &Plan{Tree: tree, Report: c.report(hazards)}
	plan.Diagnostics = append(diagnostics(hazards), permits.unused()...)
	return plan, nil
}

func replaceOwned(draft *objects.Draft, baseline, tree objects.Hash) (objects.Hash, error) {
	generated, err := objects.ReadTree(draft, tree)
	if err != nil {
		return objects.Hash{}, err
	}
	var owned []objects.Entry
	for _, name := range append(layout.Folders(), layout.Marker) {
		owned = append(owned, objects.Named(generated, name))
	}
	return draft.Put(baseline, "", owned...)
}
