package compiler

import (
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
	"github.com/garboard/garboard/compiler/internal/source"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/tree"
)

// Written counts what Write did.
type Written struct {
	Files, Removed int
	Lock           bool
}

var errFailed = errors.New("the result has errors, or is not that of a fleet")

// Write brings the tree in out, and the lock, up to date, touching only the files
// that differ. An empty out means fleet.out. A folder that is not garboard's to
// write adds a diagnostic, and nothing is written.
func (r *Result) Write(ctx context.Context, out string) (Written, error) {
	if r.Files == nil {
		return Written{}, errFailed
	}
	plan, _, err := r.plan(ctx, out)
	if err != nil || r.Failed() {
		return Written{}, err
	}
	written := Written{Lock: r.lockChanged}
	if plan != nil {
		written.Files, written.Removed = len(plan.Missing)+len(plan.Changed), len(plan.Extra)
		if err := plan.Apply(); err != nil {
			return Written{}, err
		}
	}
	return written, r.writeLock()
}

// Check adds a diagnostic if the tree in out differs from the result's. It writes
// nothing. An empty out means fleet.out. Options.FrozenLock checks the lock.
func (r *Result) Check(ctx context.Context, out string) error {
	plan, label, err := r.plan(ctx, out)
	if err == nil && plan != nil && !plan.Empty() {
		r.Report(model.Diagnostic{
			Rule: "stale", Position: r.Fleet.Origin.At("out"), Notes: plan.Details(label),
			Message: label + " is out of date: " + plan.Summary(), Hint: "run `garboard compile`, and commit the result",
		})
	}
	return err
}

// Vendor lays the remote inputs of the run out in dir, for use as a mirror, and counts them.
func (r *Result) Vendor(ctx context.Context, dir string) (int, error) {
	if r.sources == nil {
		return 0, errFailed
	}
	return r.sources.Vendor(ctx, dir)
}

// plan returns no plan when there is no tree, the fleet keeps no copy, or the folder is refused.
func (r *Result) plan(ctx context.Context, out string) (plan *outdir.Plan, label string, err error) {
	if r.tree == nil {
		return nil, "", nil
	}
	if label = filepath.ToSlash(out); out == "" {
		if label = r.Fleet.Out; label == "" {
			return nil, "", nil
		}
		out, err = filepath.Join(r.Root, filepath.FromSlash(label)), r.checkInside(label)
	}
	absolute, _ := filepath.Abs(out)
	if err == nil {
		err = r.checkApart(absolute, label)
	}
	if err == nil {
		plan, err = outdir.Compare(ctx, out, label, r.tree, r.options.results("tree\x00"+absolute))
	}
	if _, refused := errors.AsType[*diag.Finding](err); refused {
		r.collector.AddFaults(err, model.Diagnostic{Position: r.Fleet.Origin.At("out")})
		r.Report()
		return nil, label, nil
	}
	return plan, label, err
}

// checkInside refuses a fleet.out that a symbolic link leads out of the repository.
func (r *Result) checkInside(out string) error {
	for folder := out; folder != "." && path.Base(folder) != ".."; folder = path.Dir(folder) {
		_, err := r.space.Stat(folder)
		if _, absent := os.Lstat(filepath.Join(r.Root, folder)); err != nil && (absent == nil || !errors.Is(err, fs.ErrNotExist)) {
			return &diag.Finding{Rule: ruleid.Schema, Message: "fleet.out cannot be written: " + err.Error(), Hint: "use `compile --out DIR` to write elsewhere"}
		}
	}
	return nil
}

// checkApart refuses a folder in which garboard would own the fleet's own files.
func (r *Result) checkApart(absolute, label string) error {
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		absolute = resolved
	}
	root, err := filepath.Rel(absolute, r.Root)
	owned := func(name string) bool { return tree.Owns(path.Join(filepath.ToSlash(root), name)) }
	if err == nil && (owned("clusters") || slices.ContainsFunc(r.Inputs, owned)) || slices.Contains(strings.Split(strings.ToLower(filepath.ToSlash(absolute)), "/"), ".git") {
		return &diag.Finding{
			Rule: ruleid.Stale, Message: label + " is not garboard's to write: the output would replace files of the fleet itself",
			Hint: "give the output a folder of its own",
		}
	}
	return nil
}

// writeLock replaces the lock in one step, so that it is never half written.
func (r *Result) writeLock() error {
	name := filepath.Join(r.Root, source.LockName)
	switch {
	case !r.lockChanged:
		return nil
	case r.lock == nil:
		return os.Remove(name)
	}
	temporary, err := os.CreateTemp(r.Root, "."+source.LockName+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(temporary.Name())
	_, err = temporary.Write(r.lock)
	if err = errors.Join(err, temporary.Chmod(0o644), temporary.Close()); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), name)
}
