// Package dirs tells which folder holds a name.
package dirs

import (
	"os"
	"path/filepath"
	"strings"
)

// Within reports whether name is dir or lies below it. Both are clean slash paths from the same folder.
func Within(name, dir string) bool {
	if dir == "." {
		return name != ".." && !strings.HasPrefix(name, "../")
	}
	return name == dir || strings.HasPrefix(name, dir+"/")
}

// Below is Within, but false for dir itself.
func Below(name, dir string) bool { return name != dir && Within(name, dir) }

// Trim returns the path from dir to a name that lies below it. Any other name stays as it is.
func Trim(name, dir string) string { return strings.TrimPrefix(name, dir+"/") }

// FindUp returns the nearest folder on disk, from dir upward, that holds name.
func FindUp(dir, name string) (string, bool) {
	for {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return dir, true
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", false
		}
		dir = parent
	}
}
