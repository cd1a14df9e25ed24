package pipeline

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/garboard/garboard/compiler/internal/cache"
	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/outdir"
	"github.com/garboard/garboard/compiler/internal/source"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/memo"
	"github.com/garboard/garboard/internal/parallel"
	"github.com/garboard/garboard/internal/tree"
)

// lastRun is the newest run of a fleet that had no error. It depends on the user's
// files through Reads alone, and on remote inputs through the lock, which is among them.
type lastRun struct {
	Reads    []workspace.Read
	Findings []diag.Finding
	Totals   model.Totals
	Out      string
	OutAt    model.Position
	// Folders lacks the files, which are stored apart, once for each distinct folder.
	Folders []storedFolder
}

type storedFolder struct {
	Path   string
	Digest []byte
}

// storedFile is a file of a folder. The objects are stored beside the list, in the same order.
type storedFile struct {
	Name string
	// Text is empty for a file that holds an object.
	Text string `json:",omitempty"`
}

func lastRunKey(space *workspace.Space) model.Digest { return memo.Key("run", space.Base()) }

func folderKey(digest model.Digest) model.Digest { return memo.Key("folder", digest) }

func storeFiles(store *cache.Store, digest model.Digest, files []model.File) {
	if !store.Complete() {
		return
	}
	stored := make([]storedFile, len(files))
	var objects []*model.Object
	for i, file := range files {
		stored[i].Name = file.Path
		if file.Object == nil {
			stored[i].Text = string(file.Data)
		} else {
			objects = append(objects, file.Object)
		}
	}
	store.Put(folderKey(digest), stored, objects...)
}

var errNotStored = errors.New("a folder of the last run is not in the cache")

func loadFiles(store *cache.Store, digest model.Digest) ([]model.File, error) {
	var stored []storedFile
	objects, ok := store.Get(folderKey(digest), &stored)
	if !ok {
		return nil, errNotStored
	}
	files := make([]model.File, len(stored))
	for i, file := range stored {
		if file.Text != "" {
			files[i] = tree.TextFile(file.Name, []byte(file.Text))
			continue
		}
		files[i] = model.File{Path: file.Name, Data: objects[0].YAML, Digest: objects[0].Digest, Object: objects[0]}
		objects = objects[1:]
	}
	return files, nil
}

// remember records the run as it would go once its lock is written.
func (r *Run) remember(store *cache.Store) {
	if !store.Complete() {
		return
	}
	last := lastRun{
		Reads:    r.space.Reads(),
		Findings: r.Collector.Findings(),
		Totals:   r.Totals,
		Out:      r.Fleet.Out,
		OutAt:    r.Fleet.Origin.At("out"),
	}
	if r.lock.changed {
		isLock := func(read workspace.Read) bool { return read.Name == source.LockName }
		last.Reads = slices.DeleteFunc(last.Reads, isLock)
		last.Reads = append(last.Reads, workspace.ReadOf(source.LockName, r.lock.text))
	}
	for _, folder := range r.folders {
		if folder.Path != "." {
			last.Folders = append(last.Folders, storedFolder{folder.Path, folder.Digest[:]})
		}
	}
	slices.SortFunc(last.Folders, func(a, b storedFolder) int { return cmp.Compare(a.Path, b.Path) })
	store.Put(lastRunKey(r.space), last)
}

func (last *lastRun) load(store *cache.Store, space *workspace.Space) bool {
	_, ok := store.Get(lastRunKey(space), last)
	return ok
}

// takeSignatures starts on those of the output, which most likely has the last run's folders and is to keep them.
func (last *lastRun) takeSignatures(ctx context.Context, root string, output *Output) *outdir.Signatures {
	if output == nil || output.Dir == "" && last.Out == "" {
		return nil
	}
	var folders []string
	for _, folder := range last.Folders {
		folders = append(folders, folder.Path)
	}
	// The run starts with the first, so the two meet once instead of waiting for each other.
	slices.Reverse(folders)
	return outdir.TakeSignatures(ctx, cmp.Or(output.Dir, filepath.Join(root, filepath.FromSlash(last.Out))), folders)
}

// recall returns the last run of the fleet at root, if none of its inputs has changed, or else nil.
func (last *lastRun) recall(
	ctx context.Context, root string, options Options, store *cache.Store, clock *memo.Clock,
) *Run {
	// Use a fresh workspace, so that a miss does not record these reads as inputs of the compile that follows.
	space, err := workspace.Open(root)
	if err != nil || !space.Unchanged(last.Reads) || !hasRemoteInputs(ctx, space, options) {
		return nil
	}

	run := newRun(space, options)
	run.Fleet = model.Fleet{Out: last.Out, Origin: model.Origin{Position: last.OutAt}}
	run.Totals = last.Totals
	run.hasTree = true
	for _, finding := range last.Findings {
		finding.Fatal = true // the ignores have been applied already
		run.Collector.Report(finding)
	}
	run.openTarget()
	if run.target == nil && !options.KeepFiles {
		return run
	}
	if run.replay(ctx, last.Folders, store, clock) != nil {
		run.Close()
		return nil
	}
	return run
}

// hasRemoteInputs reports whether all that the lock names is still at hand, without the network.
func hasRemoteInputs(ctx context.Context, space *workspace.Space, options Options) bool {
	options.Offline = true
	lock, _ := space.ReadFile(source.LockName)
	sources, err := options.newResolver(space, lock, "")
	return err == nil && sources.HasAll(ctx)
}

// replay hands on the folders of the last run.
func (r *Run) replay(ctx context.Context, folders []storedFolder, store *cache.Store, clock *memo.Clock) error {
	const foldersPerPeriod = 256
	stored := newStoredFolders(store, clock)
	r.handOn(tree.Top())
	return parallel.Try(ctx, len(folders), func(i int) error {
		if i%foldersPerPeriod == 0 {
			clock.Tick()
		}
		return r.handOnStored(folders[i], stored)
	})
}

// storedFolders loads the files of each distinct folder once.
type storedFolders struct {
	store  *cache.Store
	loaded memo.Map[model.Digest, []model.File]
}

func newStoredFolders(store *cache.Store, clock *memo.Clock) *storedFolders {
	return &storedFolders{store: store, loaded: memo.Map[model.Digest, []model.File]{Clock: clock}}
}

// handOnStored hands on a folder of an earlier run. It loads the files only if they are wanted.
func (r *Run) handOnStored(stored storedFolder, from *storedFolders) error {
	folder := tree.Folder{Path: stored.Path, Digest: model.Digest(stored.Digest)}
	if !r.options.KeepFiles && (r.target == nil || r.target.plan == nil || r.target.plan.AddIfVerified(folder)) {
		r.addToTree(folder)
		return nil
	}
	var err error
	folder.Files, err = from.loaded.Do(folder.Digest, func() ([]model.File, error) {
		return loadFiles(from.store, folder.Digest)
	})
	if err == nil {
		r.handOn(folder)
	}
	return err
}
