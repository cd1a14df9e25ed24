package earlier

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/garboard/garboard/internal/git/clone"
	"github.com/garboard/garboard/internal/git/objects"
)

// folderBaseline takes a folder for an earlier copy of the first path, or of a folder above that.
func folderBaseline(name, folder, dir, place string) (Baseline, error) {
	draft := objects.NewDraft()
	tree, err := addFolder(draft, folder)
	if err != nil {
		return Baseline{}, err
	}
	top, inGit := clone.FindTop(place)
	if !inGit {
		top, _ = resolve(dir, ".")
	}
	files, err := clone.Revision(draft, tree, counterpart(folder, place, top))
	return Baseline{Name: name, Files: files}, err
}

// counterpart returns the folder, from place up to top, that has the most names in common with a copy.
func counterpart(copied, place, top string) string {
	if info, err := os.Stat(place); err == nil && !info.IsDir() {
		place = filepath.Dir(place)
	}
	entries, _ := os.ReadDir(copied)
	best, most := place, 0
	for {
		shared := 0
		for _, entry := range entries {
			if _, err := os.Lstat(filepath.Join(place, entry.Name())); err == nil {
				shared++
			}
		}
		if shared > most {
			best, most = place, shared
		}
		if inside, err := filepath.Rel(top, place); err != nil || inside == "." || !filepath.IsLocal(inside) {
			return best
		}
		place = filepath.Dir(place)
	}
}

// addFolder builds the git tree of a folder on disk.
func addFolder(draft *objects.Draft, folder string) (objects.Hash, error) {
	listing, err := os.ReadDir(folder)
	if err != nil {
		return objects.Hash{}, err
	}
	var entries []objects.Entry
	for _, each := range listing {
		name := filepath.Join(folder, each.Name())
		entry := objects.Entry{Name: each.Name()}
		switch {
		case each.Name() == ".git":
		case each.IsDir():
			entry.Mode = filemode.Dir
			entry.Hash, err = addFolder(draft, name)
		case each.Type() == fs.ModeSymlink:
			var target string
			target, err = os.Readlink(name)
			entry.Mode = filemode.Symlink
			entry.Hash = draft.Built.Add(objects.Blob([]byte(filepath.ToSlash(target))))
		case each.Type().IsRegular():
			var data []byte
			data, err = os.ReadFile(name)
			entry.Mode = filemode.Regular
			entry.Hash = draft.Built.Add(objects.Blob(data))
		}
		if err != nil {
			return objects.Hash{}, err
		}
		entries = append(entries, entry)
	}
	return draft.AddTree(entries), nil
}
