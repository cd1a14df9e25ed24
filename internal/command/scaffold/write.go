// Package scaffold starts a fleet from a preset, and copies addons into one.
package scaffold

import (
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/garboard/garboard/internal/refusal"
	"github.com/garboard/garboard/internal/words"
)

// obstacles returns the paths in dir that files would replace, or that are not the folders that they need.
func obstacles(dir string, files map[string]string) []string {
	found := map[string]bool{}
	for name := range files {
		for each := name; each != "."; each = path.Dir(each) {
			full := filepath.Join(dir, filepath.FromSlash(each))
			if _, err := os.Lstat(full); err != nil {
				continue
			}
			if info, err := os.Stat(full); each == name || err != nil || !info.IsDir() {
				found[each] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// create writes all of the files, by slash path, or none. It returns their paths, sorted.
func create(dir string, files map[string]string) ([]string, error) {
	if taken := obstacles(dir, files); len(taken) == 1 {
		return nil, refusal.Errorf("%s already exists, so nothing was written", taken[0])
	} else if len(taken) > 1 {
		return nil, refusal.Errorf("%s already exist, so nothing was written", words.List(taken))
	}
	names := slices.Sorted(maps.Keys(files))
	for i, name := range names {
		if err := createFile(filepath.Join(dir, filepath.FromSlash(name)), files[name]); err != nil {
			for _, written := range names[:i] {
				_ = os.Remove(filepath.Join(dir, filepath.FromSlash(written)))
			}
			return nil, err
		}
	}
	return names, nil
}

func createFile(name, content string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	err = errors.Join(err, file.Close())
	if err != nil {
		_ = os.Remove(name)
	}
	return err
}
