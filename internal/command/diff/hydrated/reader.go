// Package hydrated reads generated trees back from git objects: their files as
// Kubernetes objects, the Applications that sync them, and how two trees differ.
package hydrated

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/parallel"
)

// Reader reads any number of trees, and decodes each distinct file once.
//
// After a git object fails to be read, it answers as if that were empty and keeps the error for Err.
// Nothing that was worked out from its answers holds until Err has returned nil.
type Reader struct {
	store     objects.Store
	folders   map[objects.Hash]listing
	documents map[objects.Hash]*Document
	objects   map[objects.Hash]*model.Object
	mentioned map[mention]bool
	err       error
}

type mention struct {
	blob objects.Hash
	text string
}

// NewReader returns a reader of the trees in a store.
func NewReader(store objects.Store) *Reader {
	return &Reader{
		store:     store,
		folders:   map[objects.Hash]listing{},
		documents: map[objects.Hash]*Document{},
		objects:   map[objects.Hash]*model.Object{},
		mentioned: map[mention]bool{},
	}
}

// Err returns the first error of any read.
func (r *Reader) Err() error { return r.err }

func (r *Reader) keep(err error) {
	if r.err == nil {
		r.err = err
	}
}

// listing is the content of a folder, sorted by name.
type listing []objects.Entry

func (r *Reader) listing(folder objects.Hash) listing {
	entries, known := r.folders[folder]
	if !known {
		var err error
		entries, err = objects.ReadTree(r.store, folder)
		r.keep(err)
		slices.SortFunc(entries, func(a, b objects.Entry) int { return strings.Compare(a.Name, b.Name) })
		r.folders[folder] = entries
	}
	return entries
}

// named returns the entry of that name, or an absent one. It searches by halves, since a fleet may have thousands
// of clusters in one folder.
func (l listing) named(name string) objects.Entry {
	i, found := slices.BinarySearchFunc(l, name, func(entry objects.Entry, name string) int {
		return strings.Compare(entry.Name, name)
	})
	if !found {
		return objects.Entry{Name: name}
	}
	return l[i]
}

func (r *Reader) data(blob objects.Hash) []byte {
	object, err := r.store.Read(blob)
	r.keep(err)
	return object.Data
}

// Mentions reports whether a file's bytes contain a text. It is far cheaper than decoding the file.
func (r *Reader) Mentions(blob objects.Hash, text string) bool {
	key := mention{blob, text}
	found, known := r.mentioned[key]
	if !known {
		found = bytes.Contains(r.data(blob), []byte(text))
		r.mentioned[key] = found
	}
	return found
}

// Whole returns a document with all of its body.
func (r *Reader) Whole(document *Document) *Document { return r.document(document.Blob, true) }

func (r *Reader) document(blob objects.Hash, whole bool) *Document {
	if !r.has(blob, whole) {
		r.documents[blob] = decode(blob, r.data(blob), whole)
	}
	return r.documents[blob]
}

func (r *Reader) has(blob objects.Hash, whole bool) bool {
	known := r.documents[blob]
	return known != nil && (!known.Partial || !whole)
}

// preload decodes files on all cores. Each is mapped to whether its whole body is needed.
func (r *Reader) preload(wanted map[objects.Hash]bool) {
	// A store is not safe for concurrent use, so the bytes are read first.
	var blobs []objects.Hash
	var contents [][]byte
	for blob, whole := range wanted {
		if !blob.IsZero() && !r.has(blob, whole) {
			blobs = append(blobs, blob)
			contents = append(contents, r.data(blob))
		}
	}

	decoded := make([]*Document, len(blobs))
	parallel.Each(context.Background(), len(blobs), func(i int) {
		decoded[i] = decode(blobs[i], contents[i], wanted[blobs[i]])
	})
	for i, blob := range blobs {
		r.documents[blob] = decoded[i]
	}
}
