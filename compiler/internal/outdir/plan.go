// Package outdir keeps a folder equal to a generated tree. A Plan is given the
// tree one folder at a time, and changes nothing of the output until it is applied.
package outdir

import (
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/garboard/garboard/compiler/internal/cache"
	"github.com/garboard/garboard/internal/memo"
	"github.com/garboard/garboard/internal/parallel"
	"github.com/garboard/garboard/internal/tree"
)

// Plan is what must change for a directory to hold a tree. Add is safe for concurrent use.
type Plan struct {
	// Signatures may be set before the first folder is added.
	Signatures *Signatures

	dir string
	// verified holds the signatures of folders that were found to be right.
	verified *cache.Store
	// stage is nil for a plan that only checks.
	stage      *stage
	subfolders memo.Map[string, map[string]bool]

	mutex sync.Mutex
	// added holds the tree's folders, and ancestors the folders above those.
	added     map[string]bool
	ancestors map[string]bool
	// unvisited holds the directories that were seen, and are still to be searched for extra files.
	unvisited []string
	failures  error

	missing sample
	changed sample
	writes  []write
	// extra holds the files and links that are to be removed, and emptied the directories.
	extra   []string
	emptied []string
}

// Open starts a plan for a directory, which need not exist. One that is not
// garboard's to write gives a *diag.Finding, which calls it by label. A plan
// that is only for checking cannot be applied. The plan closes verified.
func Open(dir, label string, verified *cache.Store, onlyCheck bool) (*Plan, error) {
	if err := checkOwner(dir, label); err != nil {
		verified.Close()
		return nil, err
	}
	plan := &Plan{dir: dir, verified: verified, added: map[string]bool{}, ancestors: map[string]bool{}}
	if !onlyCheck {
		plan.stage = &stage{out: dir}
	}
	return plan, nil
}

// Close removes whatever was staged and not applied.
func (p *Plan) Close() {
	p.stage.remove()
	p.verified.Close()
}

// Counts returns how many files are to be written, and how many removed.
func (p *Plan) Counts() (written, removed int) {
	return p.missing.count + p.changed.count, len(p.extra)
}

// Empty reports whether the directory already holds the tree.
func (p *Plan) Empty() bool {
	written, removed := p.Counts()
	return written+removed == 0
}

// Add compares one folder of the tree with the directory.
func (p *Plan) Add(folder tree.Folder) {
	found, err := p.compare(folder)
	var next write
	differs := len(found.missing)+len(found.changed) > 0
	if err == nil && differs && p.stage != nil {
		next, err = p.stage.prepare(folder, found)
	}

	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.markAdded(folder.Path)
	p.record(folder.Path, found, err)
	if next.folder != "" {
		p.writes = append(p.writes, next)
	}
}

// AddIfVerified is Add for a folder without its files. It does nothing, and returns false, unless the directory
// is known to hold them.
func (p *Plan) AddIfVerified(folder tree.Folder) bool {
	if p.verified == nil || !p.isDirectory(folder.Path) {
		return false
	}
	if !p.verified.Has(p.Signatures.of(p.path(folder.Path)).key(folder.Path, folder.Digest)) {
		return false
	}
	p.Keep(folder.Path)
	return true
}

// Keep leaves a folder as it is, with all below it, unless Add is given it too.
func (p *Plan) Keep(folder string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.markAdded(folder)
}

// markAdded notes that the tree has a folder. The caller holds the mutex.
func (p *Plan) markAdded(folder string) {
	p.added[folder] = true
	for above := path.Dir(folder); !p.ancestors[above]; above = path.Dir(above) {
		p.ancestors[above] = true
	}
}

// record takes in what a comparison found. The caller holds the mutex.
func (p *Plan) record(folder string, found difference, err error) {
	p.missing.add(folder, found.missing)
	p.changed.add(folder, found.changed)
	p.extra = append(p.extra, found.extra...)
	p.unvisited = append(p.unvisited, found.subfolders...)
	p.failures = cmp.Or(p.failures, err)
}

// Finish completes the plan. If it was given the whole tree, whatever else
// stands in garboard's part of the directory is extra.
func (p *Plan) Finish(ctx context.Context, isWhole bool) error {
	for isWhole && len(p.unvisited) > 0 {
		level := slices.DeleteFunc(p.unvisited, func(folder string) bool { return p.added[folder] })
		p.unvisited = nil
		parallel.Each(ctx, len(level), func(i int) {
			found, err := p.compare(tree.Folder{Path: level[i]})
			p.mutex.Lock()
			defer p.mutex.Unlock()
			p.record(level[i], found, err)
			if !p.ancestors[level[i]] {
				p.emptied = append(p.emptied, level[i])
			}
		})
	}
	slices.Sort(p.extra)
	slices.Sort(p.emptied)
	return errors.Join(p.failures, ctx.Err())
}

// path returns where a file or folder of the tree is on disk.
func (p *Plan) path(names ...string) string {
	return filepath.Join(p.dir, filepath.FromSlash(path.Join(names...)))
}
