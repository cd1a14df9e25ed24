package compiler

import (
	"context"
	"crypto/sha256"
	"path"
	"slices"

	"github.com/garboard/garboard/compiler/internal/cache"
	"github.com/garboard/garboard/compiler/internal/source"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/memo"
)

// lastRun is the newest run of a fleet that had no error. It depends on the
// user's files through Reads alone, and on remote inputs through the lock, which is among them.
type lastRun struct {
	Reads       []workspace.Read
	Diagnostics []model.Diagnostic
	Out         string
	OutAt       model.Position
	Folders     []storedFolder
	// Layouts holds each distinct list of files. Their objects are stored beside the run, in the same order.
	Layouts [][]storedFile
}

type storedFolder struct {
	Path   string
	Layout int
}

type storedFile struct {
	Name string
	// Text is empty for a file that holds an object.
	Text string `json:",omitempty"`
}

func (r *Result) lastRunKey() model.Digest { return memo.Key("run", r.space.Base()) }

// keep records the run as it would go once its lock is written.
func (r *Result) keep(results *cache.Store) {
	if results == nil || r.Files == nil {
		return
	}
	run := lastRun{Reads: r.space.Reads(), Diagnostics: r.Diagnostics, Out: r.Fleet.Out, OutAt: r.Fleet.Origin.At("out")}
	if r.lockChanged {
		run.Reads = slices.DeleteFunc(run.Reads, func(read workspace.Read) bool { return read.Name == source.LockName })
		run.Reads = append(run.Reads, workspace.ReadOf(source.LockName, r.lock))
	}
	var objects []*model.Object
	layouts := map[model.Digest]int{}
	for files := r.Files; len(files) > 0; {
		folder, hash, n := path.Dir(files[0].Path), sha256.New(), 0
		for ; n < len(files) && path.Dir(files[n].Path) == folder; n++ {
			hash.Write(files[n].Digest[:]) // a file's name follows from the folder's contents
		}
		key := model.Digest(hash.Sum(nil))
		if _, known := layouts[key]; !known {
			layout := make([]storedFile, n)
			for i, file := range files[:n] {
				if layout[i].Name = path.Base(file.Path); file.Object != nil {
					objects = append(objects, file.Object)
				} else {
					layout[i].Text = string(file.Data)
				}
			}
			layouts[key], run.Layouts = len(run.Layouts), append(run.Layouts, layout)
		}
		run.Folders, files = append(run.Folders, storedFolder{folder, layouts[key]}), files[n:]
	}
	results.Put(r.lastRunKey(), run, objects...)
}

// recall fills the result in from the last run, if none of its inputs has changed.
func (r *Result) recall(ctx context.Context, results *cache.Store) bool {
	var run lastRun
	objects, ok := results.Get(r.lastRunKey(), &run)
	// The looks go through a space of their own, so that a run that follows does not inherit them.
	space, err := workspace.Open(r.Root)
	if !ok || err != nil || !space.Unchanged(run.Reads) {
		return false
	}
	offline := r.options
	offline.Offline = true
	lock, _ := space.ReadFile(source.LockName)
	if sources, err := offline.resolver(lock, ""); err != nil || !sources.HasAll(ctx) {
		return false
	}
	layouts := make([][]model.File, len(run.Layouts))
	for i, layout := range run.Layouts {
		for _, stored := range layout {
			file := model.File{Path: stored.Name, Data: []byte(stored.Text), Digest: sha256.Sum256([]byte(stored.Text))}
			if stored.Text == "" {
				file.Object, file.Data, file.Digest, objects = objects[0], objects[0].YAML, objects[0].Digest, objects[1:]
			}
			layouts[i] = append(layouts[i], file)
		}
	}
	for _, folder := range run.Folders {
		for _, file := range layouts[folder.Layout] {
			if folder.Path != "." {
				file.Path = folder.Path + "/" + file.Path
			}
			r.Files = append(r.Files, file)
		}
	}
	for _, diagnostic := range run.Diagnostics {
		r.collector.Add(diagnostic)
	}
	r.tree = r.Files
	r.space, r.Fleet = space, model.Fleet{Out: run.Out, Origin: model.Origin{Position: run.OutAt}}
	return true
}
