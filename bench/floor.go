//go:build unix

package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/garboard/garboard/internal/parallel"
)

// floor is what it takes only to write a tree, which no compile can beat.
type floor struct {
	files int64
	wall  time.Duration
}

// timeWriting writes files of the same names and sizes as a tree's, on every core.
func timeWriting(tree string) (floor, error) {
	// A child process inherits its parent's peak memory, so only names and sizes are held.
	type file struct {
		name string
		size int64
	}
	var folders []string
	files := map[string][]file{}
	var largest int64
	err := fs.WalkDir(os.DirFS(tree), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			folders = append(folders, name)
			return err
		}
		info, err := entry.Info()
		if err == nil {
			files[filepath.Dir(name)] = append(files[filepath.Dir(name)], file{entry.Name(), info.Size()})
			largest = max(largest, info.Size())
		}
		return err
	})
	if err != nil {
		return floor{}, err
	}

	target := tree + "-floor"
	content := make([]byte, largest)
	var written atomic.Int64
	syscall.Sync()
	started := time.Now()
	err = parallel.Try(context.Background(), len(folders), func(i int) error {
		folder := filepath.Join(target, folders[i])
		err := os.MkdirAll(folder, 0o755)
		for _, each := range files[folders[i]] {
			err = errors.Join(err, os.WriteFile(filepath.Join(folder, each.name), content[:each.size], 0o644))
			written.Add(1)
		}
		return err
	})
	return floor{written.Load(), time.Since(started)}, errors.Join(err, os.RemoveAll(target))
}
