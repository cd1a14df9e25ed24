//go:build linux || darwin

package outdir

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/garboard/garboard/compiler/model"
)

// A large tree has some 200,000 files. So these functions name each one relative to its open directory, and
// do without os.File, which costs several system calls of its own.

func openDirectory(dir string) (int, error) {
	return retried(func() (int, error) { return unix.Open(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0) })
}

func retried(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, unix.EINTR) {
			return n, err
		}
	}
}

// statEntries calls visit for each entry of a directory. changed is the time of its last change, which no program
// can set back, and record holds that with its name, size, mode, inode and time of modification.
func statEntries(dir string, visit func(record []byte, changed time.Time)) error {
	fd, err := openDirectory(dir)
	if err != nil {
		return err
	}
	defer unix.Close(fd)

	var names []string
	var buffer [4096]byte
	for {
		n, err := unix.ReadDirent(fd, buffer[:])
		if err != nil {
			return err
		}
		if n == 0 {
			break
		}
		_, _, names = unix.ParseDirent(buffer[:n], -1, names)
	}

	var record []byte
	for _, name := range names {
		var stat unix.Stat_t
		if err := unix.Fstatat(fd, name, &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil {
			return err
		}
		record = append(append(record[:0], name...), 0)
		numbers := []int64{stat.Size, int64(stat.Mode), stat.Mtim.Nano(), stat.Ctim.Nano(), int64(stat.Ino)}
		for _, number := range numbers {
			record = binary.BigEndian.AppendUint64(record, uint64(number))
		}
		visit(record, time.Unix(stat.Ctim.Unix()))
	}
	return nil
}

// writeInto writes files to a directory that exists.
func writeInto(dir string, files []model.File) error {
	fd, err := openDirectory(dir)
	if err != nil {
		return &fs.PathError{Op: "open", Path: dir, Err: err}
	}
	defer unix.Close(fd)
	for _, file := range files {
		if err := writeAt(fd, file); err != nil {
			return &fs.PathError{Op: "write", Path: filepath.Join(dir, file.Path), Err: err}
		}
	}
	return nil
}

func writeAt(dir int, file model.File) error {
	const flags = unix.O_WRONLY | unix.O_CREAT | unix.O_TRUNC | unix.O_CLOEXEC
	fd, err := retried(func() (int, error) { return unix.Openat(dir, file.Path, flags, 0o666) })
	if err != nil {
		return err
	}
	for rest := file.Data; len(rest) > 0; {
		n, err := retried(func() (int, error) { return unix.Write(fd, rest) })
		if err != nil {
			return errors.Join(err, unix.Close(fd))
		}
		rest = rest[n:]
	}
	return unix.Close(fd)
}
