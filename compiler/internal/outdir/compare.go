package outdir

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/tree"
)

// difference is how one directory differs from a folder of the tree.
type difference struct {
	missing []model.File
	changed []model.File
	// extra and subfolders hold paths in the tree.
	extra      []string
	subfolders []string
}

// compare follows no link below the plan's directory.
func (p *Plan) compare(folder tree.Folder) (difference, error) {
	if !p.isDirectory(folder.Path) {
		return difference{missing: folder.Files}, nil
	}
	// The signature is taken before the files are read, so that an edit in between changes it.
	var before signature
	if p.verified != nil && len(folder.Files) > 0 && folder.Path != "." {
		before = p.Signatures.of(p.path(folder.Path))
		if p.verified.Has(before.key(folder.Path, folder.Digest)) {
			return difference{}, nil
		}
	}
	entries, err := os.ReadDir(p.path(folder.Path))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return difference{}, err
	}
	found := p.compareEntries(folder, entries)
	isRight := len(found.missing)+len(found.changed)+len(found.extra)+len(found.subfolders) == 0
	if isRight && before.settled && before.entries == len(entries) {
		p.verified.Put(before.key(folder.Path, folder.Digest), nil)
	}
	return found, nil
}

func (p *Plan) compareEntries(folder tree.Folder, entries []fs.DirEntry) difference {
	var found difference
	isPresent := make([]bool, len(folder.Files))
	for _, entry := range entries {
		name := path.Join(folder.Path, entry.Name())
		i, isWanted := slices.BinarySearchFunc(folder.Files, entry.Name(), func(file model.File, name string) int {
			return strings.Compare(file.Path, name)
		})
		switch {
		case !tree.Owns(name):
		case entry.IsDir():
			found.subfolders = append(found.subfolders, name)
		case !isWanted || !entry.Type().IsRegular():
			found.extra = append(found.extra, name)
		default:
			isPresent[i] = true
			if !holds(p.path(name), folder.Files[i].Data) {
				found.changed = append(found.changed, folder.Files[i])
			}
		}
	}
	for i, file := range folder.Files {
		if !isPresent[i] {
			found.missing = append(found.missing, file)
		}
	}
	return found
}

// isDirectory reports whether each step of a path is a directory, not a link, with exactly that name.
func (p *Plan) isDirectory(folder string) bool {
	if folder == "." {
		return true
	}
	parent := path.Dir(folder)
	names := p.subfolders.Get(parent, func() map[string]bool {
		if !p.isDirectory(parent) {
			return nil
		}
		entries, _ := os.ReadDir(p.path(parent)) // Finish reports a directory that cannot be read
		names := map[string]bool{}
		for _, entry := range entries {
			names[entry.Name()] = entry.IsDir()
		}
		return names
	})
	return names[path.Base(folder)]
}

// holds reports whether a file has the data. Generated files have no carriage
// returns, so those are git's, on a checkout that converts line ends.
func holds(file string, data []byte) bool {
	if info, err := os.Lstat(file); err != nil || info.Size() > 2*int64(len(data)) {
		return false
	}
	actual, err := os.ReadFile(file)
	if err != nil {
		return false
	}
	return bytes.Equal(actual, data) || bytes.Equal(bytes.ReplaceAll(actual, []byte("\r\n"), []byte("\n")), data)
}
