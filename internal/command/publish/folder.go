package publish

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/parallel"
	"github.com/garboard/garboard/internal/tree"
)

func (c *checkout) folderBaseline(dir, name string) (baseline, error) {
	files, err := readTree(os.DirFS(dir), c.Files)
	if err != nil {
		return baseline{}, fmt.Errorf("the folder %s cannot be read: %w", name, err)
	}
	folder := c.draft.AddFiles(files)
	marked, err := checkOwnership(c.draft, folder, name)
	return baseline{published: published{folder: folder, marked: marked}, name: name}, err
}

func byPath(a, b model.File) int { return strings.Compare(a.Path, b.Path) }

// readTree reads garboard's files in a folder, sorted by path.
func readTree(folder fs.FS, compiled []model.File) ([]model.File, error) {
	files, err := listTree(folder)
	if err != nil {
		return nil, err
	}
	// The files of a batch share one buffer.
	const batchSize = 256
	batches := slices.Collect(slices.Chunk(files, batchSize))
	err = parallel.Try(context.Background(), len(batches), func(i int) error {
		return readFiles(folder, batches[i], compiled)
	})
	return files, err
}

func listTree(folder fs.FS) ([]model.File, error) {
	files := []model.File{{Path: tree.Marker}}
	for _, top := range tree.Folders() {
		err := fs.WalkDir(folder, top, func(name string, entry fs.DirEntry, err error) error {
			if name == top && errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			if err == nil && entry.Type().IsRegular() && isManifest(name) {
				files = append(files, model.File{Path: name})
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	slices.SortFunc(files, byPath)
	return files, nil
}

// readFiles fills in files that have only their paths. One that equals the compiled file of its name
// takes that one's bytes and digest, and so is neither hashed nor kept.
func readFiles(folder fs.FS, files, compiled []model.File) error {
	var buffer bytes.Buffer
	for i, file := range files {
		if err := readInto(&buffer, folder, file.Path); err != nil {
			return err
		}
		at, found := slices.BinarySearchFunc(compiled, file, byPath)
		if found && bytes.Equal(compiled[at].Data, buffer.Bytes()) {
			files[i] = compiled[at]
			continue
		}
		files[i].Data = bytes.Clone(buffer.Bytes())
		files[i].Digest = sha256.Sum256(buffer.Bytes())
	}
	return nil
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
