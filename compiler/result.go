package compiler

import (
	"context"
	"slices"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/pipeline"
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
	// Unmatched says, with the nearest name, which part of Options.Select matches nothing. It is nil if all do.
	Unmatched error

	Fleet model.Fleet
	// Clusters has even those outside a selection, but each with only the addons that are selected.
	Clusters     []model.Cluster
	Projects     []model.Project
	Applications []*model.Application
	// Deployers says what deploys what, for hand-written files that were read with a Focus.
	Deployers []*model.Deployer
	// Files is the generated tree, sorted by path. With a selection, it has the
	// folders of the selected addons, and each selected cluster's Applications.
	Files  []model.File
	Totals model.Totals
	// Coverage says how much of some hand-written files was checked. It is nil for a fleet.
	Coverage *model.Coverage
	// RootCharts are the charts among those files that hold Applications, and that none deploys.
	RootCharts []model.RootChart
	// Inputs names every file that was read or looked for, relative to Root, and
	// with a final slash every folder that was searched.
	Inputs []string

	run *pipeline.Run
}

func newResult(run *pipeline.Run) *Result {
	result := &Result{
		Root:         run.Root(),
		Unmatched:    run.Unmatched,
		Fleet:        run.Fleet,
		Clusters:     run.Clusters,
		Projects:     run.Projects,
		Applications: run.Applications,
		Deployers:    run.Deployers,
		Files:        run.Files(),
		Totals:       run.Totals,
		RootCharts:   run.RootCharts,
		Coverage:     run.Coverage,
		run:          run,
	}
	result.collectDiagnostics()
	result.Inputs = run.Inputs()
	return result
}

// Failed reports whether any diagnostic is an error.
func (r *Result) Failed() bool {
	return slices.ContainsFunc(r.Diagnostics, func(each model.Diagnostic) bool { return each.Severity == model.Error })
}

// Selects reports whether Options.Select picks an addon on a cluster or, with no addon,
// the whole cluster. It also answers for names that the fleet no longer has.
func (r *Result) Selects(cluster, addon string) bool { return r.run.Selects(cluster, addon) }

// SelectsCluster reports whether Options.Select picks a cluster, with all or some of its addons.
func (r *Result) SelectsCluster(cluster string) bool { return r.run.SelectsCluster(cluster) }

// CheckCluster applies the rules to a compiled cluster as if it had just the given addons, such as some that are
// compiled and some that are published. It knows no projects and applies no policies, so only the difference between
// two answers means anything. It finds nothing unless Options.Select has WithHubs, and files are kept.
func (r *Result) CheckCluster(ctx context.Context, cluster string, addons []*model.Application) []model.Diagnostic {
	return r.run.CheckCluster(ctx, cluster, addons)
}

// Report adds findings that a later step makes. Like the others they are
// subject to the fleet's ignores, merged across clusters and given source lines.
func (r *Result) Report(diagnostics ...model.Diagnostic) {
	for _, diagnostic := range diagnostics {
		r.run.Collector.Report(diag.FindingOf(diagnostic))
	}
	r.collectDiagnostics()
}

// collectDiagnostics brings the result up to date with what the run has found.
func (r *Result) collectDiagnostics() {
	r.Diagnostics = r.run.Collector.Diagnostics()
	r.EnvironmentFailed = slices.ContainsFunc(r.Diagnostics, func(each model.Diagnostic) bool {
		return each.Severity == model.Error && each.Cause == model.CauseEnvironment
	})
}
