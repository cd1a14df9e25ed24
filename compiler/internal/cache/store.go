// Package cache keeps results between runs. Each is filed under a hash of all
// its inputs, so an entry is either right or not found.
//
// A fleet's entries share one file, because a run needs thousands of them. Only
// the file's index is held in memory. A run writes its new entries to a file of
// its own, which replaces an old one in one step, so two processes never see half a write.
// While the new entries are few, that is a supplement, so that a small change does not cost a copy of all the rest.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"os"
	"sync"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/memo"
)

// Store is safe for concurrent use. A nil or closed Store finds nothing and keeps nothing.
type Store struct {
	// paths are those of the main file and the supplement.
	paths [2]string
	// objects lets the results that have an object in common share one copy of it.
	objects memo.Map[model.Digest, *model.Object]

	mutex sync.Mutex
	// entries is nil once the store is closed.
	entries map[model.Digest]entry
	// saved holds the main file and the supplement, each of which may be nil. next is nil until there is something new.
	saved       [2]*os.File
	next        *nextFile
	keepsUnused bool
	// incomplete is set when something was not kept, for lack of room or a failure to write.
	incomplete bool
}

var errMissing = errors.New("the entry is absent or damaged")

// Get decodes the result under key into value, unless that is nil, and returns
// the objects that were kept with it.
func (s *Store) Get(key model.Digest, value any) ([]*model.Object, bool) {
	if s == nil {
		return nil, false
	}
	data, err := s.read(key)
	if err != nil {
		return nil, false
	}
	digests, encoded := cutField(data)
	var objects []*model.Object
	for ; len(digests) >= sha256.Size; digests = digests[sha256.Size:] {
		object, err := s.object(model.Digest(digests))
		if err != nil {
			return nil, false
		}
		objects = append(objects, object)
	}
	return objects, value == nil || json.Unmarshal(encoded, value) == nil
}

func (s *Store) object(digest model.Digest) (*model.Object, error) {
	if !s.touch(digest) {
		return nil, errMissing
	}
	return s.objects.Do(digest, func() (*model.Object, error) {
		data, err := s.read(digest)
		if err != nil {
			return nil, err
		}
		return decodeObject(digest, data), nil
	})
}

// Put keeps a value, which must survive JSON, and some objects under key.
func (s *Store) Put(key model.Digest, value any, objects ...*model.Object) {
	if s == nil {
		return
	}
	encoded, err := json.Marshal(value)
	if err == nil {
		s.PutEncoded(key, encoded, objects...)
	}
}

// PutEncoded is Put for a value that is JSON already.
func (s *Store) PutEncoded(key model.Digest, encoded []byte, objects ...*model.Object) {
	digests := make([]byte, 0, len(objects)*sha256.Size)
	for _, object := range objects {
		digests = append(digests, object.Digest[:]...)
		if !s.touch(object.Digest) {
			s.write(object.Digest, encodeObject(object))
		}
	}
	data := append(appendField(nil, digests), encoded...)
	if known, err := s.read(key); err != nil || !bytes.Equal(known, data) {
		s.write(key, data)
	}
}

// Has reports whether there is a result under key, without reading it.
func (s *Store) Has(key model.Digest) bool { return s != nil && s.touch(key) }

// KeepUnused says that the run has built on entries that it did not ask for, so that none grows older by it.
func (s *Store) KeepUnused() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.keepsUnused = true
}

// Complete reports whether the store holds all that it was given.
func (s *Store) Complete() bool {
	if s == nil {
		return false
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return !s.incomplete
}

// touch marks an entry as used, and reports whether it exists.
func (s *Store) touch(key model.Digest) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	found, ok := s.entries[key]
	if ok && !found.used {
		found.used = true
		s.entries[key] = found
	}
	return ok
}

// read returns an entry's bytes. It forgets a damaged entry, so that it is written again.
func (s *Store) read(key model.Digest) ([]byte, error) {
	found, file := s.find(key)
	if file == nil {
		return nil, errMissing
	}
	data, err := found.load(file)
	if err != nil {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		delete(s.entries, key)
	}
	return data, err
}

// find marks an entry as used, and returns it with the file from which it can be read, or with none.
func (s *Store) find(key model.Digest) (entry, *os.File) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	found, ok := s.entries[key]
	if !ok {
		return entry{}, nil
	}
	found.used = true
	s.entries[key] = found
	if found.place != inNextFile {
		return found, s.saved[found.place]
	}
	if end := int(found.offset + found.length); end > s.next.size-s.next.buffer.Buffered() {
		_ = s.next.buffer.Flush() // the entry then fails its checksum
	}
	return found, s.next.file
}

// Value returns the value under key, computing and keeping it if there is none. A failure is not kept.
func Value[T any](s *Store, key model.Digest, compute func() (T, error)) (T, error) {
	var value T
	if _, ok := s.Get(key, &value); ok {
		return value, nil
	}
	value, err := compute()
	if err == nil {
		s.Put(key, value)
	}
	return value, err
}

// Objects is Value for objects.
func (s *Store) Objects(key model.Digest, compute func() ([]*model.Object, error)) ([]*model.Object, error) {
	if objects, ok := s.Get(key, nil); ok {
		return objects, nil
	}
	objects, err := compute()
	if err == nil {
		s.Put(key, nil, objects...)
	}
	return objects, err
}

// Object is Value for one object, which may be nil.
func (s *Store) Object(key model.Digest, compute func() (*model.Object, error)) (*model.Object, error) {
	objects, err := s.Objects(key, func() ([]*model.Object, error) {
		object, err := compute()
		if object == nil {
			return nil, err
		}
		return []*model.Object{object}, err
	})
	if len(objects) == 0 {
		return nil, err
	}
	return objects[0], err
}
