package store

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/garboard/garboard/compiler/model"
)

const (
	// Folder is the part of the cache that holds results.
	Folder = "results"
	// MaxFileSize is the limit on one store, and MaxSize that on all of them.
	MaxFileSize = 256 << 20
	MaxSize     = 1 << 30
	// An entry outlives a few saves that do not use it, so that a change of branch and back is quick.
	maxAge = 8
)

// build identifies this very program: results may change with any line of it.
// The linker puts a hash of the whole build within the first pages of the file.
var build = sync.OnceValue(func() []byte {
	name, err := os.Executable()
	if err != nil {
		return nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	info, err := file.Stat()
	hash := sha256.New()
	if _, failure := io.CopyN(hash, file, 64<<10); err != nil || failure != nil {
		return nil
	}
	fmt.Fprint(hash, info.Size())
	return hash.Sum(nil)
})

var checksum = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

// Open returns the store of a name in a cache folder, or nil if there is no
// folder. A file that is damaged, or is another build's, counts as empty.
func Open(cacheDir, name string) *Store {
	if cacheDir == "" || build() == nil {
		return nil
	}
	hash := sha256.Sum256([]byte(name))
	s := &Store{path: filepath.Join(cacheDir, Folder, hex.EncodeToString(hash[:16])), entries: map[model.Digest]*entry{}}
	data, _ := os.ReadFile(s.path)
	end := len(data) - crc32.Size
	if end < 0 || !bytes.HasPrefix(data[:end], build()) || crc32.Checksum(data[:end], checksum()) != binary.BigEndian.Uint32(data[end:]) {
		return s
	}
	for data = data[len(build()):end]; len(data) > sha256.Size; {
		found := &entry{age: data[sha256.Size]}
		s.entries[model.Digest(data)] = found
		found.data, data = cutField(data[sha256.Size+1:])
	}
	return s
}

// Save writes the store if it has gained anything. A cache that cannot be written is only slow, so it reports no error.
func (s *Store) Save() {
	if s == nil {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	folder := filepath.Dir(s.path)
	if !s.changed || os.MkdirAll(folder, 0o700) != nil {
		return
	}
	file, err := os.CreateTemp(folder, "new-*")
	if err != nil {
		return
	}
	defer os.Remove(file.Name())
	if errors.Join(s.write(file), file.Close()) == nil && os.Rename(file.Name(), s.path) == nil {
		s.changed = false
		trim(folder, MaxSize)
	}
}

func (s *Store) write(file io.Writer) error {
	sum := crc32.New(checksum())
	out := bufio.NewWriterSize(io.MultiWriter(file, sum), 1<<20)
	_, _ = out.Write(build()) // Flush reports the first error
	room := MaxFileSize
	var head, scratch []byte
	// What this run used has first claim on the room.
	for _, used := range []bool{true, false} {
		for key, each := range s.entries {
			if each.used != used || !used && each.age >= maxAge {
				continue
			}
			data, age := each.data, each.age+1
			if data == nil {
				scratch = appendObject(scratch[:0], each.object)
				data = scratch
			}
			if used {
				age = 0
			}
			head = binary.AppendUvarint(append(append(head[:0], key[:]...), age), uint64(len(data)))
			if room -= len(head) + len(data); room > 0 {
				_, _ = out.Write(head)
				_, _ = out.Write(data)
			}
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}
	_, err := file.Write(sum.Sum(nil))
	return err
}

// trim removes the files that were written longest ago, until the rest fit the limit.
func trim(folder string, limit int64) {
	entries, _ := os.ReadDir(folder)
	var files []fs.FileInfo
	for _, each := range entries {
		if info, err := each.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		if limit -= file.Size(); limit < 0 {
			_ = os.Remove(filepath.Join(folder, file.Name()))
		}
	}
}
