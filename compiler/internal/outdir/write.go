package outdir

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/parallel"
	"github.com/garboard/garboard/internal/tree"
)

// Apply carries the plan out. The marker goes first, so that a folder whose
// writing is cut short is still garboard's, and the next plan repairs it.
func (p *Plan) Apply() error {
	if err := os.MkdirAll(p.dir, 0o777); err != nil {
		return err
	}
	var files []model.File
	for _, file := range slices.Concat(p.Missing, p.Changed) {
		if file.Path != tree.Marker {
			files = append(files, file)
		} else if err := os.WriteFile(p.path(file.Path), file.Data, 0o666); err != nil {
			return err
		}
	}
	// A changed file is replaced, not written into: it may be read-only, or a hard link.
	doomed := slices.Clone(p.Extra)
	for _, file := range p.Changed {
		if file.Path != tree.Marker {
			doomed = append(doomed, file.Path)
		}
	}
	for _, folder := range slices.Backward(p.emptied) {
		doomed = append(doomed, folder)
	}
	for _, path := range doomed {
		if err := os.Remove(p.path(path)); err != nil {
			return err
		}
	}
	return p.write(files)
}

func (p *Plan) path(name string) string { return filepath.Join(p.dir, filepath.FromSlash(name)) }

// write gives each folder to one worker, as a file system locks a folder while it adds to it.
func (p *Plan) write(files []model.File) error {
	var folders [][]model.File
	places := map[string]int{}
	for _, file := range files {
		i, ok := places[folderName(file.Path)]
		if !ok {
			i, places[folderName(file.Path)] = len(folders), len(folders)
			folders = append(folders, nil)
		}
		folders[i] = append(folders[i], file)
	}
	failures := make([]error, len(folders))
	parallel.Each(context.Background(), len(folders), func(i int) {
		err := os.MkdirAll(p.path(folderName(folders[i][0].Path)), 0o777)
		for _, file := range folders[i] {
			if err == nil {
				err = os.WriteFile(p.path(file.Path), file.Data, 0o666)
			}
		}
		failures[i] = err
	})
	if i := slices.IndexFunc(failures, func(err error) bool { return err != nil }); i >= 0 {
		return errors.Join(failures[i], errors.New("the output is incomplete; the next compile repairs it"))
	}
	parallel.Each(context.Background(), len(folders), func(i int) { p.vouch(folders[i]) })
	p.verified.Close()
	return nil
}

// vouch records the signature of a folder whose every file has just been written.
func (p *Plan) vouch(written []model.File) {
	folder := folderName(written[0].Path)
	if p.verified == nil || len(written) != len(p.wanted[folder]) {
		return
	}
	if entries, err := os.ReadDir(p.path(folder)); err == nil && len(entries) == len(written) {
		if after := sign(folder, entries, p.wanted[folder]); after.settled {
			p.verified.Put(after.key, nil)
		}
	}
}
