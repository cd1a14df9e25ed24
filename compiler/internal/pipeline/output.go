package pipeline

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/outdir"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/parallel"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/tree"
	"github.com/garboard/garboard/internal/words"
)

// Output is a directory that is to hold the tree.
type Output struct {
	// Dir is empty for fleet.out.
	Dir       string
	OnlyCheck bool
	// Strict writes nothing if that would remove a file which garboard did not write.
	Strict bool
}

// target is an output whose comparison with the tree is under way.
type target struct {
	// label is what messages call the directory.
	label    string
	absolute string
	// plan is nil if the directory is refused, or cannot be read.
	plan *outdir.Plan
	err  error
}

// addToTarget does nothing if there is no output.
func (r *Run) addToTarget(folder tree.Folder) {
	if r.target != nil && r.target.plan != nil {
		r.target.plan.Add(r.withFailedApplications(folder))
	}
}

func (r *Run) openTarget() {
	if r.options.Output != nil {
		r.target = r.newTarget(*r.options.Output)
	}
}

// newTarget returns nil when the fleet keeps no copy of its tree.
func (r *Run) newTarget(output Output) *target {
	dir := output.Dir
	t := &target{label: filepath.ToSlash(dir)}
	if dir == "" {
		if r.Fleet.Out == "" {
			return nil
		}
		dir = filepath.Join(r.Root(), filepath.FromSlash(r.Fleet.Out))
		t.label = r.Fleet.Out
		t.err = r.checkInside(r.Fleet.Out)
	}
	t.absolute, _ = filepath.Abs(dir)
	if t.err == nil {
		t.err = r.checkApart(t)
	}
	if t.err == nil {
		verified := r.options.openResults("tree", t.absolute, nil)
		t.plan, t.err = outdir.Open(dir, t.label, verified, output.OnlyCheck)
	}
	if t.plan != nil {
		t.plan.Signatures = r.options.signatures
	}
	return t
}

// Close discards what was staged for the output and not written.
func (r *Run) Close() {
	if r.target != nil && r.target.plan != nil {
		r.target.plan.Close()
	}
	r.target = nil
}

// finishPlan returns what must change in an output. There is no plan when there
// is no tree, the fleet keeps no copy, or the directory is refused, which is reported.
func (r *Run) finishPlan(ctx context.Context, output Output) (*outdir.Plan, error) {
	if !r.hasTree {
		return nil, nil
	}
	if r.target == nil && r.options.KeepFiles {
		r.target = r.newTarget(output)
		parallel.Each(ctx, len(r.folders), func(i int) { r.addToTarget(r.folders[i]) })
	}
	t := r.target
	if t == nil {
		return nil, nil
	}
	// By now all of the inputs are known.
	err := cmp.Or(t.err, r.checkApart(t))
	if _, isRefused := errors.AsType[*diag.Finding](err); isRefused {
		r.Collector.ReportFatal(diag.Place(err, r.Fleet.Origin.At("out")), diag.Subject{})
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	r.keepFailedFolders()
	return t.plan, t.plan.Finish(ctx, r.selection == nil)
}

var (
	errNoTree   = errors.New("the result has errors, or is not that of a fleet")
	errSelected = errors.New("a result with a selection is not the whole tree, so it cannot be written")
	errNotKept  = errors.New("the result has not kept its files")
)

// hasFiles reports whether the tree's files were kept, or compared with an output as they were made.
func (r *Run) hasFiles() bool { return r.options.KeepFiles || r.options.Output != nil }

// Written counts what Write did.
type Written struct {
	Files, Removed int
	Lock           bool
}

// Write brings a directory, and the lock, up to date. It writes nothing if it refuses the directory.
func (r *Run) Write(ctx context.Context, dir string) (Written, error) {
	defer r.Close()
	switch {
	case !r.Succeeded():
		return Written{}, errNoTree
	case r.selection != nil:
		return Written{}, errSelected
	case !r.hasFiles():
		return Written{}, errNotKept
	}
	plan, err := r.finishPlan(ctx, Output{Dir: dir})
	if err != nil || r.Collector.Failed() {
		return Written{}, err
	}
	removesForeignFiles := plan != nil && r.warnOfForeignFiles(plan)
	if removesForeignFiles && r.options.Output != nil && r.options.Output.Strict {
		return Written{}, nil
	}
	written := Written{Lock: r.lock.changed}
	if plan != nil {
		written.Files, written.Removed = plan.Counts()
		if err := plan.Apply(); err != nil {
			return Written{}, err
		}
	}
	return written, r.writeLock()
}

// warnOfForeignFiles names the user's own files that a plan removes, and reports whether there are any.
func (r *Run) warnOfForeignFiles(plan *outdir.Plan) bool {
	foreign := plan.Foreign()
	if len(foreign) == 0 {
		return false
	}
	r.Collector.Report(diag.Finding{
		Rule:     ruleid.Stale,
		Severity: model.Warning,
		At:       r.Fleet.Origin.At("out"),
		Message:  "compiling removes from " + r.target.label + " what garboard did not write: " + words.List(foreign),
		Hint:     "keep your own files outside argocd/ and clusters/, or make them part of an addon",
	})
	return true
}

// Check reports a directory that differs from the tree. With a selection it compares only the folders that were made.
func (r *Run) Check(ctx context.Context, dir string) error {
	defer r.Close()
	if r.hasTree && !r.hasFiles() {
		return errNotKept
	}
	plan, err := r.finishPlan(ctx, Output{Dir: dir, OnlyCheck: true})
	if err != nil || plan == nil || plan.Empty() {
		return err
	}
	r.Collector.Report(diag.Finding{
		Rule:    ruleid.Stale,
		At:      r.Fleet.Origin.At("out"),
		Message: r.target.label + " is out of date: " + plan.Summary(),
		Hint:    "run `garboard compile`, and commit the result",
		Notes:   plan.Details(r.target.label),
	})
	return nil
}

// checkInside refuses a fleet.out that a symbolic link leads out of the repository.
func (r *Run) checkInside(out string) error {
	// Use a fresh workspace, since the run's own would record these paths as inputs.
	space, err := workspace.Open(r.Root())
	if err != nil {
		return err
	}
	for folder := out; folder != "." && path.Base(folder) != ".."; folder = path.Dir(folder) {
		_, err := space.Stat(folder)
		_, linkErr := os.Lstat(filepath.Join(r.Root(), folder))
		isAbsent := linkErr != nil && errors.Is(err, fs.ErrNotExist)
		if err != nil && !isAbsent {
			return &diag.Finding{
				Rule:    ruleid.Schema,
				Message: "fleet.out cannot be written: " + err.Error(),
				Hint:    "use `compile --out DIR` to write elsewhere",
			}
		}
	}
	return nil
}

// checkApart refuses a directory in which garboard would own the fleet's own files, or git's.
func (r *Run) checkApart(t *target) error {
	dir := t.absolute
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	root, err := filepath.Rel(dir, r.Root())
	isOwned := func(name string) bool { return tree.Owns(path.Join(filepath.ToSlash(root), name)) }
	holdsInputs := err == nil && (isOwned("clusters") || slices.ContainsFunc(r.Inputs(), isOwned))
	isInGitFolder := slices.Contains(strings.Split(strings.ToLower(filepath.ToSlash(dir)), "/"), ".git")
	var reason string
	switch {
	case isInGitFolder:
		reason = "it is inside .git"
	case holdsInputs:
		reason = "the output would replace files of the fleet itself"
	default:
		return nil
	}
	return &diag.Finding{
		Rule:    ruleid.Stale,
		Message: t.label + " is not garboard's to write: " + reason,
		Hint:    "give the output a folder of its own",
	}
}
