package pipeline

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/source"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
)

// lockState is what the lock file should hold, and whether it does not. nil means no file.
type lockState struct {
	text    []byte
	changed bool
	// isAllUsed is set when the entries that the run has not asked for are known to be in use.
	isAllUsed bool
}

// openLock reads the lock, and reports whether it can be used.
func (r *Run) openLock() bool {
	text, err := r.space.ReadFile(source.LockName)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		r.lock.text = text
		r.sources, err = r.options.newResolver(r.space, text, r.Fleet.Repo)
	}
	r.Collector.ReportFatal(diag.Place(err, model.Position{File: source.LockName}), diag.Subject{})
	return err == nil
}

// closeLock works out the lock from the remote inputs that the run has used.
func (r *Run) closeLock() {
	old := r.lock.text
	// What was not rendered has not asked for its inputs.
	text, changes := r.sources.Lock(r.selection != nil || len(r.failedHolds) > 0 || r.lock.isAllUsed)
	r.lock.text = text
	r.lock.changed = len(changes) > 0 || (old == nil) != (text == nil) || r.options.Update && !bytes.Equal(old, text)
	if !r.lock.changed || !r.options.FrozenLock {
		return
	}
	finding := diag.Finding{
		Rule:    ruleid.Lock,
		At:      model.Position{File: source.LockName},
		Message: source.LockName + " is out of date",
		Hint:    "run `garboard compile`, and commit the lock",
	}
	if old == nil {
		finding.At = r.Fleet.Origin.At()
		finding.Message = "the fleet has remote inputs, but no " + source.LockName
	}
	for _, change := range changes {
		finding.Notes = append(finding.Notes, model.Note{Message: change})
	}
	r.Collector.Report(finding)
}

// writeLock replaces the lock in one step, so that it is never half written.
func (r *Run) writeLock() error {
	name := filepath.Join(r.Root(), source.LockName)
	switch {
	case !r.lock.changed:
		return nil
	case r.lock.text == nil:
		return os.Remove(name)
	}
	temporary, err := os.CreateTemp(r.Root(), "."+source.LockName+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(temporary.Name())
	_, err = temporary.Write(r.lock.text)
	if err := errors.Join(err, temporary.Chmod(0o644), temporary.Close()); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), name)
}
