// Package cachedir removes garboard's own files from the folders of the cache.
// The cache's place is the user's choice, so those folders may hold their files too.
package cachedir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Folder is one folder of the cache.
type Folder struct {
	Path string
	// Owns reports whether garboard has written the file with a name.
	Owns func(name string) bool
}

// Files lists garboard's files. It leaves out folders and links.
func (f Folder) Files() []fs.FileInfo {
	entries, _ := os.ReadDir(f.Path)
	var files []fs.FileInfo
	for _, each := range entries {
		if info, err := each.Info(); err == nil && info.Mode().IsRegular() && f.Owns(each.Name()) {
			files = append(files, info)
		}
	}
	return files
}

// Prune removes garboard's files that were last changed before a time, and returns their size.
func (f Folder) Prune(before time.Time) (freed int64, err error) {
	for _, file := range f.Files() {
		if !file.ModTime().Before(before) {
			continue
		}
		if failure := os.Remove(filepath.Join(f.Path, file.Name())); failure != nil {
			err = errors.Join(err, failure)
			continue
		}
		freed += file.Size()
	}
	RemoveIfEmpty(f.Path)
	return freed, err
}

// RemoveIfEmpty removes an empty folder. It leaves a link to a folder alone.
func RemoveIfEmpty(dir string) {
	if info, err := os.Lstat(dir); err == nil && info.IsDir() {
		_ = os.Remove(dir)
	}
}
