package outdir

import (
	"io/fs"
	"syscall"
	"time"
)

// lastChange returns a file's inode and the time of its last change, which no program can set back.
func lastChange(info fs.FileInfo) (time.Time, uint64) {
	stat := info.Sys().(*syscall.Stat_t)
	return time.Unix(stat.Ctimespec.Unix()), stat.Ino
}
