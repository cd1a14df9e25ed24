// Package store keeps results between runs. Each is filed under a hash of all
// its inputs, so an entry is either right or not found.
//
// A fleet's entries share one file, read whole and replaced in one step: a run
// needs thousands of them, and two processes can then never see half a write.
package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"sync"

	"github.com/garboard/garboard/compiler/model"
)

// Store is safe for concurrent use. A nil Store finds nothing and keeps nothing.
type Store struct {
	path string

	mutex   sync.Mutex
	entries map[model.Digest]*entry
	changed bool
}

// entry is a result, or an object that results refer to by its digest.
type entry struct {
	// data is nil for an object that this run added, which is encoded only when it is saved.
	data   []byte
	object *model.Object
	// age counts the saves since a run last used it.
	age  byte
	used bool
}

// Get decodes the result under key into value, unless that is nil, and returns the objects that were kept with it.
func (s *Store) Get(key model.Digest, value any) ([]*model.Object, bool) {
	if s == nil {
		return nil, false
	}
	objects, encoded, ok := s.lookUp(key)
	return objects, ok && (value == nil || json.Unmarshal(encoded, value) == nil)
}

func (s *Store) lookUp(key model.Digest) (objects []*model.Object, value []byte, ok bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	found := s.entries[key]
	if found == nil {
		return nil, nil, false
	}
	digests, value := cutField(found.data)
	for ; len(digests) >= sha256.Size; digests = digests[sha256.Size:] {
		digest := model.Digest(digests)
		kept := s.entries[digest]
		if kept == nil {
			return nil, nil, false
		}
		if kept.object == nil {
			kept.object = decodeObject(digest, kept.data)
		}
		kept.used, objects = true, append(objects, kept.object)
	}
	found.used = true
	return objects, value, true
}

// Put keeps a value, which must survive JSON, and some objects under key.
func (s *Store) Put(key model.Digest, value any, objects ...*model.Object) {
	if s == nil {
		return
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return
	}
	data := binary.AppendUvarint(make([]byte, 0, binary.MaxVarintLen32+len(objects)*sha256.Size+len(encoded)), uint64(len(objects)*sha256.Size))
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, object := range objects {
		data = append(data, object.Digest[:]...)
		if s.entries[object.Digest] == nil {
			s.entries[object.Digest], s.changed = &entry{object: object}, true
		}
		s.entries[object.Digest].used = true
	}
	data = append(data, encoded...)
	s.changed = s.changed || s.entries[key] == nil || !bytes.Equal(s.entries[key].data, data)
	s.entries[key] = &entry{data: data, used: true}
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
