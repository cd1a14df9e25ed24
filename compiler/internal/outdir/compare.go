package outdir

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/garboard/garboard/compiler/internal/cache"
	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/parallel"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/tree"
)

// Plan is what must change for a folder to hold a tree. Its lists are sorted.
type Plan struct {
	dir    string
	wanted map[string][]model.File
	// verified holds the signatures of folders that were found to be right.
	verified *cache.Store
	// Missing and Changed are to be written.
	Missing, Changed []model.File
	// Extra names the files, links and the like that are to be removed.
	Extra []string
	// emptied names the folders that are to be removed.
	emptied []string
}

// Empty reports whether the folder already holds the tree.
func (p *Plan) Empty() bool { return len(p.Missing)+len(p.Changed)+len(p.Extra) == 0 }

// Compare returns the plan for a folder, which need not exist. It follows no
// link inside it. A folder that is not garboard's to write gives a *diag.Finding,
// which calls it by label.
func Compare(ctx context.Context, dir, label string, files []model.File, verified *cache.Store) (*Plan, error) {
	if err := checkOwner(dir, label); err != nil {
		return nil, err
	}
	plan := &Plan{dir: dir, wanted: byFolder(files), verified: verified}
	var mutex sync.Mutex
	var failures error
	visited := map[string]bool{}
	for level := []string{"."}; len(level) > 0; {
		var next []string
		parallel.Each(ctx, len(level), func(i int) {
			part, below, err := plan.compareFolder(level[i])
			mutex.Lock()
			defer mutex.Unlock()
			visited[level[i]], next, failures = true, append(next, below...), errors.Join(failures, err)
			plan.Missing, plan.Changed = append(plan.Missing, part.Missing...), append(plan.Changed, part.Changed...)
			plan.Extra, plan.emptied = append(plan.Extra, part.Extra...), append(plan.emptied, part.emptied...)
		})
		level = next
	}
	for folder, files := range plan.wanted {
		if !visited[folder] {
			plan.Missing = append(plan.Missing, files...)
		}
	}
	byPath := func(a, b model.File) int { return strings.Compare(a.Path, b.Path) }
	slices.SortFunc(plan.Missing, byPath)
	slices.SortFunc(plan.Changed, byPath)
	slices.Sort(plan.Extra)
	slices.Sort(plan.emptied)
	return plan, errors.Join(failures, ctx.Err())
}

func checkOwner(dir, label string) error {
	refuse := func(reason string) error {
		return &diag.Finding{Rule: ruleid.Stale, Message: fmt.Sprintf("%s is not garboard's to write: %s", label, reason),
			Hint: "choose another folder with fleet.out or --out, or move those files away"}
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return refuse("it is a file")
	}
	marker := filepath.Join(dir, tree.Marker)
	if info, err := os.Lstat(marker); err == nil {
		if !info.Mode().IsRegular() {
			return refuse("its " + tree.Marker + " is not a regular file")
		}
		text, err := os.ReadFile(marker)
		if err != nil {
			return err
		}
		if err := tree.CheckMarker(text); err != nil {
			return refuse(err.Error())
		}
		return nil
	}
	for _, folder := range tree.Folders() {
		if _, err := os.Lstat(filepath.Join(dir, folder)); err == nil {
			return refuse(fmt.Sprintf("it has %s/, but no %s to mark that as generated", folder, tree.Marker))
		}
	}
	return nil
}

func folderName(path string) string {
	if i := strings.LastIndexByte(path, '/'); i >= 0 {
		return path[:i]
	}
	return "."
}

// byFolder groups sorted files. Every folder above a file has an entry.
func byFolder(files []model.File) map[string][]model.File {
	folders := map[string][]model.File{}
	for start := 0; start < len(files); {
		folder, end := folderName(files[start].Path), start+1
		for end < len(files) && folderName(files[end].Path) == folder {
			end++
		}
		folders[folder] = files[start:end]
		for above := folder; above != "."; {
			if above = folderName(above); folders[above] == nil {
				folders[above] = []model.File{}
			}
		}
		start = end
	}
	return folders
}

// compareFolder compares the entries of one folder, and returns the folders below it.
func (p *Plan) compareFolder(folder string) (plan Plan, below []string, err error) {
	entries, err := os.ReadDir(p.path(folder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return plan, nil, err
	}
	files, kept := p.wanted[folder]
	if !kept {
		plan.emptied = []string{folder}
	}
	// The signature is taken before the files are read, so that an edit in between changes it.
	var before signature
	if p.verified != nil && len(files) > 0 && folder != "." {
		before = sign(folder, entries, files)
		if _, ok := p.verified.Get(before.key, nil); ok {
			return plan, nil, nil
		}
	}
	found := make([]bool, len(files))
	for _, entry := range entries {
		path := strings.TrimPrefix(folder+"/"+entry.Name(), "./")
		i, isWanted := slices.BinarySearchFunc(files, path, func(file model.File, path string) int { return strings.Compare(file.Path, path) })
		switch {
		case !tree.Owns(path):
		case entry.IsDir():
			below = append(below, path)
		case !isWanted || !entry.Type().IsRegular():
			plan.Extra = append(plan.Extra, path)
		default:
			found[i] = true
			if !holds(p.path(path), files[i].Data) {
				plan.Changed = append(plan.Changed, files[i])
			}
		}
	}
	for i, file := range files {
		if !found[i] {
			plan.Missing = append(plan.Missing, file)
		}
	}
	if before.settled && plan.Empty() && below == nil {
		p.verified.Put(before.key, nil)
	}
	return plan, below, nil
}

// holds reports whether a file has the data. Generated files have no carriage
// returns, so those are git's, on a checkout that converts line ends.
func holds(path string, data []byte) bool {
	if info, err := os.Lstat(path); err != nil || info.Size() > 2*int64(len(data)) {
		return false
	}
	actual, err := os.ReadFile(path)
	return err == nil && (bytes.Equal(actual, data) || bytes.Equal(bytes.ReplaceAll(actual, []byte("\r\n"), []byte("\n")), data))
}
