package cache

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/garboard/garboard/compiler/internal/cachedir"
)

const temporaryPrefix = ".garboard-new-"

var storeName = regexp.MustCompile(`^[0-9a-f]{32}$`)

// Prune removes the results in a cache folder that were written before a time, and returns their size.
func Prune(cacheDir string, before time.Time) (freed int64, err error) {
	return stores(filepath.Join(cacheDir, resultsFolder)).Prune(before)
}

// trim removes the files that were written longest ago, until the rest fit the limit.
func trim(dir string, limit int64) {
	files := stores(dir).Files()
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, file := range files {
		total += file.Size()
		if total > limit {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
}

// stores is a folder with the files that any build of garboard has written.
func stores(dir string) cachedir.Folder {
	return cachedir.Folder{Path: dir, Owns: func(name string) bool {
		isStore := storeName.MatchString(name) && hasIndex(filepath.Join(dir, name))
		return isStore || strings.HasPrefix(name, temporaryPrefix)
	}}
}

// hasIndex tells a store from a user's file that is named by a hash too.
func hasIndex(name string) bool {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	_, _, ok := readRecords(file)
	return ok
}
