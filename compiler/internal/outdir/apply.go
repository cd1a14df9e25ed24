package outdir

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/garboard/garboard/internal/parallel"
)

// Apply carries the plan out. The marker goes first, so that a directory whose
// writing is cut short is still garboard's, and the next plan repairs it.
func (p *Plan) Apply() error {
	writes := p.writes
	if i := slices.IndexFunc(writes, func(each write) bool { return each.folder == "." }); i >= 0 {
		if err := writeFiles(p.dir, writes[i].files); err != nil {
			return err
		}
		writes = slices.Delete(writes, i, i+1)
	}
	p.stage.removeAbandoned()
	for _, name := range p.extra {
		if err := os.Remove(p.path(name)); err != nil {
			return err
		}
	}
	for _, name := range slices.Backward(p.emptied) {
		if err := os.Remove(p.path(name)); err != nil {
			return err
		}
	}
	// Each folder has one worker, as a file system locks a folder while it adds to it.
	err := parallel.Try(context.Background(), len(writes), func(i int) error { return p.carryOut(writes[i]) })
	if err != nil {
		return errors.Join(err, errors.New("the output is incomplete; the next compile repairs it"))
	}
	parallel.Each(context.Background(), len(writes), func(i int) { p.rememberSignature(writes[i]) })
	return nil
}

func (p *Plan) carryOut(next write) error {
	target := p.path(next.folder)
	// A changed file is replaced, not written into: it may be read-only, or a hard link.
	for _, name := range next.replaced {
		if err := os.Remove(filepath.Join(target, name)); err != nil {
			return err
		}
	}
	if next.staged == "" {
		return writeFiles(target, next.files)
	}
	if !p.isDirectory(next.folder) {
		if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
			return err
		}
		return os.Rename(next.staged, target)
	}
	entries, err := os.ReadDir(next.staged)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := os.Rename(filepath.Join(next.staged, entry.Name()), filepath.Join(target, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// rememberSignature spares the next run reading a folder whose every file has just been written.
func (p *Plan) rememberSignature(done write) {
	if p.verified == nil || done.fileCount == 0 {
		return
	}
	if after := sign(p.path(done.folder)); after.settled && after.entries == done.fileCount {
		p.verified.Put(after.key(done.folder, done.digest), nil)
	}
}
