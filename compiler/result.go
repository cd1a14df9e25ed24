package compiler

import (
	"slices"

	"github.com/garboard/garboard/compiler/internal/findings"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/internal/source"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
)

// Result is what a run found and made. After an error, it holds as much of the
// clusters, projects and Applications as could be worked out, and no files.
type Result struct {
	// Root is the absolute folder to which positions are relative.
	Root string
	// Diagnostics is sorted by place.
	Diagnostics []model.Diagnostic
	// EnvironmentFailed is set when an error lies with the machine or the
	// network, so that the same input may pass later.
	EnvironmentFailed bool

	Fleet        model.Fleet
	Clusters     []model.Cluster
	Projects     []model.Project
	Applications []*model.Application
	// Files is the generated tree, sorted by path.
	Files []model.File
	// Inputs names every file that was read or looked for, relative to Root, and
	// with a final slash every folder that was searched.
	Inputs []string

	options   Options
	space     *workspace.Space
	collector *findings.Collector
	sources   *source.Resolver
	rendered  []*render.Cluster
	// tree is Files, but is also set when only the lock is at fault, so that Check can report both.
	tree []model.File
	// lock is what the lock file should hold, and lockChanged whether it does not.
	lock        []byte
	lockChanged bool
}

// Failed reports whether any diagnostic is an error.
func (r *Result) Failed() bool {
	return slices.ContainsFunc(r.Diagnostics, func(each model.Diagnostic) bool { return each.Severity == model.Error })
}

// Report adds findings that a later step makes. Like the others they are
// subject to the fleet's ignores, merged across clusters and given source lines.
func (r *Result) Report(diagnostics ...model.Diagnostic) {
	for _, diagnostic := range diagnostics {
		r.collector.Report(diagnostic)
	}
	r.Diagnostics, r.EnvironmentFailed = r.collector.Sorted(), r.collector.EnvironmentFailed()
}

func newResult(space *workspace.Space, options Options) *Result {
	return &Result{Root: space.Root(), options: options, space: space, collector: findings.New(space, Rules())}
}

// finish fills in what is known only at the end of a run.
func (r *Result) finish() *Result {
	r.Report()
	for _, read := range r.space.Reads() {
		switch read.Question {
		case workspace.Content:
			r.Inputs = append(r.Inputs, read.Name)
		case workspace.Listing:
			r.Inputs = append(r.Inputs, read.Name+"/")
		}
	}
	return r
}
