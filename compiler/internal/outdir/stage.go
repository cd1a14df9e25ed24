package outdir

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/tree"
)

const (
	// memoryLimit is how much a plan holds before it stages on disk. Most runs stay
	// below it, and so touch nothing unless they are applied.
	memoryLimit = 32 << 20
	stagePrefix = tree.Marker + "-staged-"
)

// stage holds the files that a plan will write. On disk it lies inside the
// output, so that moving them into place never crosses file systems.
type stage struct {
	out string
	// size counts the bytes that it was given, and folders the folders on disk.
	size    atomic.Int64
	folders atomic.Int64

	create sync.Once
	dir    string
	err    error
	// madeForIt holds the output and those of its parents that did not exist, innermost first.
	madeForIt []string
}

// write is the files that one folder is to get.
type write struct {
	folder string
	// digest is that of the folder. fileCount is its number of files if all of them are written, and else 0.
	digest    model.Digest
	fileCount int
	// replaced names the files that are there, and differ.
	replaced []string
	// staged is the directory that holds the files, or else files does.
	staged string
	files  []model.File
}

func (s *stage) prepare(folder tree.Folder, found difference) (write, error) {
	next := write{folder: folder.Path, digest: folder.Digest}
	files := slices.Concat(found.missing, found.changed)
	if len(files) == len(folder.Files) {
		next.fileCount = len(files)
	}
	for _, file := range found.changed {
		next.replaced = append(next.replaced, file.Path)
	}
	var size int64
	for i, file := range files {
		size += int64(len(file.Data))
		files[i].Object = nil
	}
	if s.size.Add(size) <= memoryLimit || folder.Path == "." {
		next.files = files
		return next, nil
	}

	s.create.Do(func() { s.err = s.makeDirectory() })
	if s.err != nil {
		return write{}, s.err
	}
	next.staged = filepath.Join(s.dir, strconv.FormatInt(s.folders.Add(1), 10))
	return next, writeFiles(next.staged, files)
}

func (s *stage) makeDirectory() error {
	for dir := s.out; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); err == nil {
			break
		}
		s.madeForIt = append(s.madeForIt, dir)
	}
	err := os.MkdirAll(s.out, 0o777)
	if err != nil {
		return err
	}
	s.dir, err = os.MkdirTemp(s.out, stagePrefix)
	if err != nil {
		return err
	}
	// If the run is killed, what it leaves must not be committed.
	return os.WriteFile(filepath.Join(s.dir, ".gitignore"), []byte("*\n"), 0o666)
}

// remove undoes what staging did on disk. s may be nil.
func (s *stage) remove() {
	if s == nil || s.dir == "" {
		return
	}
	_ = os.RemoveAll(s.dir)
	for _, dir := range s.madeForIt {
		_ = os.Remove(dir) // this fails, as it should, once the output is in it
	}
}

// removeAbandoned removes what runs that were killed have staged.
func (s *stage) removeAbandoned() {
	entries, _ := os.ReadDir(s.out)
	for _, entry := range entries {
		if dir := filepath.Join(s.out, entry.Name()); strings.HasPrefix(entry.Name(), stagePrefix) && dir != s.dir {
			_ = os.RemoveAll(dir)
		}
	}
}

func writeFiles(dir string, files []model.File) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return writeInto(dir, files)
}
