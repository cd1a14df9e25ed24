package diff

import (
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/tree"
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
func Compare(draft *objects.Draft, baseline, root objects.Hash, compiled Compiled) (*Plan, error) {
	permits := newPermissions(compiled)
	root, err := keepDeleteHooks(draft, baseline, root, permits)
	if err != nil {
		return nil, err
	}
	if root, err = replaceOwned(draft, baseline, root); err != nil {
		return nil, err
	}
	c := &comparison{documents: newDocuments(draft), before: baseline, after: root, compiled: compiled}
	if err := c.load(); err != nil {
		return nil, err
	}
	removals, err := c.removals()
	if err != nil {
		return nil, err
	}
	hazards := c.deletionHazards(removals, permits)
	hazards = append(hazards, c.changeHazards()...)
	plan := &Plan{Tree: root, Report: c.report(hazards)}
	plan.Diagnostics = append(diagnostics(hazards), permits.unused()...)
	return plan, nil
}

func replaceOwned(draft *objects.Draft, baseline, root objects.Hash) (objects.Hash, error) {
	generated, err := objects.ReadTree(draft, root)
	if err != nil {
		return objects.Hash{}, err
	}
	var owned []objects.Entry
	for _, name := range append(tree.Folders(), tree.Marker) {
		owned = append(owned, objects.Named(generated, name))
	}
	return draft.Put(baseline, "", owned...)
}
