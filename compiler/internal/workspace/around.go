package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Around returns a space that holds some folders on disk and nothing else. Its
// names are relative to root, which need not be in any of them. All the paths
// must be absolute, and free of symbolic links.
func Around(root string, folders []string) (*Space, error) {
	boundary := root
	for _, folder := range folders {
		for !Holds(boundary, folder) {
			if boundary == filepath.Dir(boundary) {
				return nil, errors.New("the paths must be on the same drive as the current folder")
			}
			boundary = filepath.Dir(boundary)
		}
	}
	base, err := filepath.Rel(boundary, root)
	files := allowedFolders{FS: os.DirFS(boundary), root: boundary, folders: folders}
	return &Space{files: files, base: filepath.ToSlash(base), boundary: boundary, reads: &readLog{}}, err
}

// Holds reports whether a path on disk is a folder or lies in it.
func Holds(folder, name string) bool {
	inside, err := filepath.Rel(folder, name)
	return err == nil && inside != ".." && !strings.HasPrefix(inside, ".."+string(filepath.Separator))
}

// allowedFolders hides all of a file system but some folders.
// Guarding Stat is enough, since a Space calls it before it opens anything.
type allowedFolders struct {
	fs.FS
	root    string
	folders []string
}

func (s allowedFolders) Stat(name string) (fs.FileInfo, error) {
	onDisk := filepath.Join(s.root, filepath.FromSlash(name))
	if !slices.ContainsFunc(s.folders, func(folder string) bool { return Holds(folder, onDisk) }) {
		return nil, ErrOutside
	}
	return fs.Stat(s.FS, name)
}
