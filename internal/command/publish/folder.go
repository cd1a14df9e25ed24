package publish

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/tree"
)

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

func inspectFolder(dir string) (exists, empty bool) {
	entries, err := os.ReadDir(dir)
	return err == nil, err == nil && len(entries) == 0
}

func (s *site) previewFolder(dir, name string) (*diff.Plan, error) {
	files, err := readTree(os.DirFS(dir), s.Files)
	if err != nil {
		return nil, fmt.Errorf("the folder %s cannot be read: %w", name, err)
	}
	baseline := s.draft.AddFiles(files)
	if _, err := checkOwnership(s.draft, baseline, name); err != nil {
		return nil, err
	}
	return s.compare(baseline, name)
}

// readTree reads garboard's files in a folder. One that equals the compiled file
// of its name takes that one's bytes and digest, and so is not hashed or kept.
func readTree(folder fs.FS, compiled []model.File) ([]model.File, error) {
	files := []model.File{{Path: tree.Marker}}
	for _, top := range tree.Folders() {
		err := fs.WalkDir(folder, top, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && isManifest(name) {
				files = append(files, model.File{Path: name})
			}
			if name == top && errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	byPath := func(a, b model.File) int { return strings.Compare(a.Path, b.Path) }
	slices.SortFunc(files, byPath)
	var readers errgroup.Group
	for share := range slices.Chunk(files, len(files)/runtime.GOMAXPROCS(0)+1) {
		readers.Go(func() error {
			var buffer bytes.Buffer
			for i, file := range share {
				if err := readInto(&buffer, folder, file.Path); err != nil {
					return err
				}
				if at, ok := slices.BinarySearchFunc(compiled, file, byPath); ok && bytes.Equal(compiled[at].Data, buffer.Bytes()) {
					share[i] = compiled[at]
				} else {
					share[i].Data, share[i].Digest = bytes.Clone(buffer.Bytes()), sha256.Sum256(buffer.Bytes())
				}
			}
			return nil
		})
	}
	return files, readers.Wait()
}

func readInto(buffer *bytes.Buffer, folder fs.FS, name string) error {
	file, err := folder.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	buffer.Reset()
	_, err = buffer.ReadFrom(file)
	return err
}
