// Package objects builds, compares and packs git objects, wherever they are kept.
package objects

import (
	"crypto/sha1"
	"errors"
	"fmt"

	"github.com/go-git/go-git/v5/plumbing"
)

// Hash names an object. The zero Hash stands for no commit, and for an empty folder.
type Hash = plumbing.Hash

// Object is a blob, tree, commit or tag.
type Object struct {
	Type plumbing.ObjectType
	Data []byte
}

// Header returns what git puts before the data to hash or store it.
func (o Object) Header() []byte {
	return fmt.Appendf(nil, "%s %d\x00", o.Type, len(o.Data))
}

// Hash returns the object's name.
func (o Object) Hash() Hash {
	sum := sha1.New()
	sum.Write(o.Header())
	sum.Write(o.Data)
	return Hash(sum.Sum(nil))
}

// Blob returns the object for a file's content.
func Blob(data []byte) Object { return Object{plumbing.BlobObject, data} }

// Short abbreviates a hash for a message.
func Short(hash Hash) string { return hash.String()[:10] }

// ErrMissing is what a Store returns for an object that it lacks.
var ErrMissing = errors.New("a git object is missing")

// Store is a source of objects. None is safe for concurrent use.
type Store interface {
	Read(Hash) (Object, error)
}

// Layers reads from the first store that has the object.
type Layers []Store

func (l Layers) Read(hash Hash) (Object, error) {
	for _, store := range l {
		if object, err := store.Read(hash); !errors.Is(err, ErrMissing) {
			return object, err
		}
	}
	return Object{}, ErrMissing
}

// Memory holds objects that were built or fetched in this run.
type Memory map[Hash]Object

func (m Memory) Read(hash Hash) (Object, error) {
	object, ok := m[hash]
	if !ok {
		return Object{}, ErrMissing
	}
	return object, nil
}

// Add keeps an object and returns its name.
func (m Memory) Add(object Object) Hash {
	hash := object.Hash()
	m[hash] = object
	return hash
}

// Draft builds new objects over stores of existing ones. What was built is read
// back from memory, so the unchanged part of a published tree is never loaded.
type Draft struct {
	Built    Memory
	Existing Store
}

// NewDraft returns an empty draft.
func NewDraft(existing ...Store) *Draft {
	return &Draft{Built: Memory{}, Existing: Layers(existing)}
}

func (d *Draft) Read(hash Hash) (Object, error) {
	if object, ok := d.Built[hash]; ok {
		return object, nil
	}
	return d.Existing.Read(hash)
}
