package importer

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/garboard/garboard/internal/refusal"
)

// checkFolder refuses a folder in which the fleet's own names are taken.
func checkFolder(dir string) error {
	// Any CUE file here would become part of the fleet.
	others, _ := fs.Glob(os.DirFS(cmp.Or(dir, ".")), "*.cue") // the pattern is well formed
	for _, name := range append([]string{"fleet.cue", lockFile, "clusters", "addons"}, others...) {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return inTheWay(name)
		}
	}
	return nil
}

func inTheWay(name string) error {
	return refusal.Errorf("%s exists here, and import overwrites nothing; run it in an empty folder", name)
}

// writeNew writes all the files or none, and never over one that exists.
func writeNew(dir string, files map[string][]byte) (err error) {
	var made []string
	defer func() {
		if err == nil {
			return
		}
		for _, name := range slices.Backward(made) {
			_ = os.Remove(name)
		}
	}()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		target := filepath.Join(dir, filepath.FromSlash(name))
		var folders []string
		for folder := filepath.Dir(target); !exists(folder); folder = filepath.Dir(folder) {
			folders = slices.Insert(folders, 0, folder)
		}
		made = append(made, folders...)
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return err
		}
		file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if errors.Is(err, fs.ErrExist) {
			return inTheWay(name)
		} else if err != nil {
			return err
		}
		made = append(made, target)
		_, err = file.Write(files[name])
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return nil
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return !errors.Is(err, fs.ErrNotExist)
}
