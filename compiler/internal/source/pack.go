package source

import (
	"bytes"
	"errors"
	"sync"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/storer"
)

// maxObject is the limit on one unpacked git object.
const maxObject = 256 << 20

// pack is git objects as a server sent them. It stays compressed in memory, and
// only the files that a run reads are unpacked. It is safe for concurrent use.
type pack struct {
	data, index []byte

	mutex  sync.Mutex
	reader *packfile.Packfile
}

func indexPack(data []byte) (*pack, error) {
	if err := checkObjectSizes(data); err != nil {
		return nil, err
	}
	var writer idxfile.Writer
	parser, err := packfile.NewParser(packfile.NewScanner(bytes.NewReader(data)), &writer)
	if err != nil {
		return nil, err
	}
	if _, err := parser.Parse(); err != nil {
		return nil, err
	}
	index, err := writer.Index()
	if err != nil {
		return nil, err
	}
	var encoded bytes.Buffer
	if _, err := idxfile.NewEncoder(&encoded).Encode(index); err != nil {
		return nil, err
	}
	return openPack(data, encoded.Bytes())
}

// checkObjectSizes comes before the parser, which holds each object in memory.
func checkObjectSizes(data []byte) error {
	scanner := packfile.NewScanner(bytes.NewReader(data))
	_, count, err := scanner.Header()
	if err != nil {
		return err
	}
	for range count {
		header, err := scanner.NextObjectHeader()
		if err != nil {
			return err
		}
		if header.Length > maxObject {
			return tooLarge(maxObject)
		}
	}
	return nil
}

func openPack(data, index []byte) (*pack, error) {
	decoded := idxfile.NewMemoryIndex()
	if err := idxfile.NewDecoder(bytes.NewReader(index)).Decode(decoded); err != nil {
		return nil, err
	}
	reader := packfile.NewPackfile(decoded, nil, packFile{Reader: bytes.NewReader(data)}, 0)
	return &pack{data: data, index: index, reader: reader}, nil
}

func (p *pack) EncodedObject(kind plumbing.ObjectType, hash plumbing.Hash) (plumbing.EncodedObject, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	found, err := p.reader.Get(hash)
	if err == nil && kind != plumbing.AnyObject && found.Type() != kind {
		return nil, plumbing.ErrObjectNotFound
	}
	return found, err
}

// IterEncodedObjects has a reader of its own, as it outlives the call.
func (p *pack) IterEncodedObjects(kind plumbing.ObjectType) (storer.EncodedObjectIter, error) {
	own, err := openPack(p.data, p.index)
	if err != nil {
		return nil, err
	}
	return own.reader.GetByType(kind)
}

// packFile is the file that go-git wants to read a pack from.
type packFile struct{ *bytes.Reader }

var _ billy.File = packFile{}

func (packFile) Name() string              { return "pack" }
func (packFile) Write([]byte) (int, error) { return 0, errors.ErrUnsupported }
func (packFile) Truncate(int64) error      { return errors.ErrUnsupported }
func (packFile) Lock() error               { return nil }
func (packFile) Unlock() error             { return nil }
func (packFile) Close() error              { return nil }
