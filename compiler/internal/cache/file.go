package cache

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/memo"
)

const (
	resultsFolder = "results"
	// MaxFileSize is the limit on the entries of one store.
	MaxFileSize = 256 << 20
	// MaxSize is the limit on all stores together.
	MaxSize = 1 << 30
	// An entry outlives a few saves that do not use it, so that a change of branch and back is quick.
	maxAge = 8
)

// Open returns the store of a name in a cache folder, or nil if there is no
// folder. A file that is damaged, or is another build's, counts as empty.
// The clock, which may be nil, bounds the objects that the store holds in memory.
func Open(cacheDir, name string, clock *memo.Clock) *Store {
	if cacheDir == "" || buildID() == nil {
		return nil
	}
	hash := sha256.Sum256([]byte(name))
	s := &Store{
		path:    filepath.Join(cacheDir, resultsFolder, hex.EncodeToString(hash[:16])),
		entries: map[model.Digest]entry{},
	}
	s.objects.Clock = clock
	if file, err := os.Open(s.path); err == nil {
		s.saved = file
		s.entries = readIndex(file)
	}
	return s
}

// nextFile is the file that will replace the saved one.
type nextFile struct {
	file   *os.File
	buffer *bufio.Writer
	size   int
}

func createNextFile(folder string) (*nextFile, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(folder, temporaryPrefix+"*")
	if err != nil {
		return nil, err
	}
	return &nextFile{file: file, buffer: bufio.NewWriterSize(file, 1<<20)}, nil
}

// add appends an entry's bytes, if there is room for them.
func (n *nextFile) add(data []byte) (entry, bool) {
	if n.size+len(data) > MaxFileSize {
		return entry{}, false
	}
	added := entry{offset: uint32(n.size), length: uint32(len(data)), checksum: checksum(data), inNextFile: true}
	n.size += len(data)
	_, err := n.buffer.Write(data)
	return added, err == nil
}

func (s *Store) write(key model.Digest, data []byte) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.entries == nil {
		return
	}
	if s.next == nil && !s.incomplete {
		s.next, _ = createNextFile(filepath.Dir(s.path))
	}
	if s.next == nil {
		s.incomplete = true
		return
	}
	added, ok := s.next.add(data)
	if !ok {
		s.incomplete = true
		return
	}
	added.used = true
	s.entries[key] = added
}

// load reads an entry from the file that holds it. The caller holds the mutex.
func (s *Store) load(found entry) ([]byte, error) {
	file := s.saved
	if found.inNextFile {
		file = s.next.file
		if err := s.next.buffer.Flush(); err != nil {
			return nil, err
		}
	}
	data := make([]byte, found.length)
	if _, err := file.ReadAt(data, int64(found.offset)); err != nil || checksum(data) != found.checksum {
		return nil, errMissing
	}
	return data, nil
}

// Close saves the store if it has gained anything. A cache that cannot be
// written is only slow, so it reports no error.
func (s *Store) Close() {
	if s == nil {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var err error
	if s.next != nil {
		s.carryOver()
		_, _ = s.next.buffer.Write(encodeIndex(s.entries)) // Flush reports the error
		err = errors.Join(s.next.buffer.Flush(), s.next.file.Close())
	}
	if s.saved != nil {
		s.saved.Close() // Windows cannot replace a file that is open
	}
	if s.next != nil {
		if err != nil || os.Rename(s.next.file.Name(), s.path) != nil {
			os.Remove(s.next.file.Name())
		}
		trim(filepath.Dir(s.path), MaxSize)
	}
	s.entries = nil
	s.saved = nil
	s.next = nil
}

// carryOver copies the saved entries that are still worth keeping to the next
// file, and forgets the others. Those that this run used have first claim on the room.
func (s *Store) carryOver() {
	var used, unused []model.Digest
	for key, found := range s.entries {
		switch {
		case found.inNextFile:
		case found.used:
			used = append(used, key)
		case found.age < maxAge:
			unused = append(unused, key)
		default:
			delete(s.entries, key)
		}
	}
	for _, key := range slices.Concat(used, unused) {
		old := s.entries[key]
		delete(s.entries, key)
		data, err := s.load(old)
		if err != nil {
			continue
		}
		copied, ok := s.next.add(data)
		if !ok {
			continue
		}
		if !old.used {
			copied.age = old.age + 1
		}
		s.entries[key] = copied
	}
}
