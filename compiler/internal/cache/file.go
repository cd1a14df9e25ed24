package cache

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"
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
	// The main file is at least this many times as large as its supplement.
	supplementShare = 8
)

// Open returns the store of a name in a cache folder, or nil if there is no
// folder. A file that is damaged, or is another build's, counts as empty.
// The clock, which may be nil, bounds the objects that the store holds in memory.
func Open(cacheDir, name string, clock *memo.Clock) *Store {
	if cacheDir == "" || buildID() == nil {
		return nil
	}
	s := &Store{entries: map[model.Digest]entry{}}
	s.objects.Clock = clock
	for where, suffix := range []string{inMainFile: "", inSupplement: "\x00supplement"} {
		hash := sha256.Sum256([]byte(name + suffix))
		s.paths[where] = filepath.Join(cacheDir, resultsFolder, hex.EncodeToString(hash[:16]))
		file, err := os.Open(s.paths[where])
		if err != nil {
			continue
		}
		s.saved[where] = file
		if entries := readIndex(file, place(where)); len(s.entries) == 0 {
			s.entries = entries
		} else {
			maps.Copy(s.entries, entries)
		}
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
	added := entry{offset: uint32(n.size), length: uint32(len(data)), checksum: checksum(data), place: inNextFile}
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
		s.next, _ = createNextFile(filepath.Dir(s.paths[inMainFile]))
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

// Close saves the store if it has gained anything. A cache that cannot be
// written is only slow, so it reports no error.
func (s *Store) Close() {
	if s == nil {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.next != nil {
		s.save()
	}
	s.closeSaved()
	s.entries = nil
	s.next = nil
}

func (s *Store) closeSaved() {
	for where, file := range s.saved {
		if file != nil {
			file.Close()
			s.saved[where] = nil
		}
	}
}

// save has the next file replace the supplement or, if that would grow too large, both files.
func (s *Store) save() {
	var sizes [inNextFile + 1]int
	for _, found := range s.entries {
		sizes[found.place] += recordSize + int(found.length)
	}
	target := inMainFile
	if (sizes[inSupplement]+sizes[inNextFile])*supplementShare < sizes[inMainFile] {
		target = inSupplement
		maps.DeleteFunc(s.entries, func(_ model.Digest, found entry) bool { return found.place == inMainFile })
	}
	s.carryOver()
	_, _ = s.next.buffer.Write(encodeIndex(s.entries)) // Flush reports the error
	err := errors.Join(s.next.buffer.Flush(), s.next.file.Close())
	s.closeSaved() // Windows cannot replace a file that is open
	if err != nil || os.Rename(s.next.file.Name(), s.paths[target]) != nil {
		os.Remove(s.next.file.Name())
	} else if target == inMainFile {
		os.Remove(s.paths[inSupplement])
	}
	trim(filepath.Dir(s.paths[target]), MaxSize)
}

// carryOver copies the saved entries that are still worth keeping to the next
// file, and forgets the others. Those that this run used have first claim on the room.
func (s *Store) carryOver() {
	var used, unused []model.Digest
	for key, found := range s.entries {
		switch {
		case found.place == inNextFile:
		case found.used:
			used = append(used, key)
		case found.age < maxAge || s.keepsUnused:
			unused = append(unused, key)
		default:
			delete(s.entries, key)
		}
	}
	for _, key := range slices.Concat(used, unused) {
		old := s.entries[key]
		delete(s.entries, key)
		data, err := old.load(s.saved[old.place])
		if err != nil {
			continue
		}
		copied, ok := s.next.add(data)
		if !ok {
			continue
		}
		switch {
		case old.used:
		case s.keepsUnused:
			copied.age = old.age
		default:
			copied.age = old.age + 1
		}
		s.entries[key] = copied
	}
}
