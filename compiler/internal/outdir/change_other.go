//go:build !linux && !darwin

package outdir

import (
	"io/fs"
	"time"
)

// lastChange knows no time here that a program cannot set back, so files are always read.
func lastChange(fs.FileInfo) (time.Time, uint64) { return time.Time{}, 0 }
