// Package editor gives the cue program and editors the schemas of a fleet and of its charts.
package editor

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/garboard/garboard/catalog"
	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/refusal"
)

// WriteSchema adds the schema to the fleet at or above dir, or renews it. It returns the files that it wrote.
func WriteSchema(dir string) ([]string, error) {
	// With the catalog's names, `add` has nothing to renew.
	root, files, err := compiler.EditorFiles(dir, catalog.Names())
	if err != nil {
		return nil, err
	}
	for name, wanted := range files {
		present, err := readOwnFile(root, name)
		if err != nil {
			return nil, err
		}
		if bytes.Equal(present, wanted) {
			delete(files, name)
		}
	}
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		target := filepath.Join(root, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
			return nil, err
		}
		if err := os.WriteFile(target, files[name], 0o666); err != nil {
			return nil, err
		}
	}
	return names, nil
}

// readOwnFile returns the text of a file that garboard wrote, or nil if there is none. It refuses any other file.
func readOwnFile(root, name string) ([]byte, error) {
	target := filepath.Join(root, filepath.FromSlash(name))
	info, err := os.Lstat(target)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	notOwn := refusal.Errorf("%s is not a file that garboard wrote, so nothing was written; rename it", name)
	if !info.Mode().IsRegular() {
		return nil, notOwn
	}
	data, err := os.ReadFile(target)
	if err != nil {
		return nil, err
	}
	if !bytes.Contains(manifest.Text(data), []byte(compiler.SchemaMark)) {
		return nil, notOwn
	}
	// git may have converted the line ends.
	return bytes.ReplaceAll(manifest.Text(data), []byte("\r\n"), []byte("\n")), nil
}
