package objects

import (
	"bytes"
	"compress/zlib"
	"context"
	"crypto/sha1"
	"encoding/binary"
	"hash/crc32"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/garboard/garboard/internal/parallel"
)

// Pack is a git packfile.
type Pack struct {
	Data     []byte
	Checksum Hash
	index    idxfile.Writer
}

// Pack packs the objects whole, on all cores. go-git's encoder would spend
// seconds looking for deltas, which git finds anyway when it next repacks.
func (m Memory) Pack() *Pack {
	hashes := slices.Collect(maps.Keys(m))
	plumbing.HashesSort(hashes)
	records := make([][]byte, len(hashes))

	// A compressor takes about a megabyte, so the workers reuse theirs.
	compressors := sync.Pool{New: func() any {
		compressor, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // fails only for an unknown level
		return compressor
	}}
	parallel.Each(context.Background(), len(hashes), func(i int) {
		compressor := compressors.Get().(*zlib.Writer)
		defer compressors.Put(compressor)
		records[i] = packRecord(m[hashes[i]], compressor)
	})

	const signatureAndVersion = "PACK\x00\x00\x00\x02"
	pack := &Pack{Data: binary.BigEndian.AppendUint32([]byte(signatureAndVersion), uint32(len(records)))}
	for i, record := range records {
		pack.index.Add(hashes[i], uint64(len(pack.Data)), crc32.ChecksumIEEE(record))
		pack.Data = append(pack.Data, record...)
	}
	pack.Checksum = sha1.Sum(pack.Data)
	pack.Data = append(pack.Data, pack.Checksum[:]...)
	return pack
}

// packRecord writes the type and the low four bits of the size in one byte, then
// the rest of the size as a varint, then the data.
func packRecord(object Object, compressor *zlib.Writer) []byte {
	size := uint64(len(object.Data))
	header := []byte{byte(object.Type)<<4 | byte(size&0x0f)}
	if size > 0x0f {
		header[0] |= 0x80
		header = binary.AppendUvarint(header, size>>4)
	}
	record := bytes.NewBuffer(header)
	compressor.Reset(record)
	_, _ = compressor.Write(object.Data) // a buffer takes everything
	compressor.Close()
	return record.Bytes()
}

// Index returns the content of the pack's .idx file.
func (p *Pack) Index() ([]byte, error) {
	if err := p.index.OnFooter(p.Checksum); err != nil {
		return nil, err
	}
	index, err := p.index.Index()
	if err != nil {
		return nil, err
	}
	var data bytes.Buffer
	_, err = idxfile.NewEncoder(&data).Encode(index)
	return data.Bytes(), err
}

// Unpack adds the objects of a packfile.
func (m Memory) Unpack(pack io.Reader) error {
	storage := memory.NewStorage()
	if err := packfile.UpdateObjectStorage(storage, pack); err != nil {
		return err
	}
	for hash, encoded := range storage.Objects {
		object, err := Decode(encoded)
		if err != nil {
			return err
		}
		m[hash] = object
	}
	return nil
}

// Decode reads one of go-git's objects.
func Decode(encoded plumbing.EncodedObject) (Object, error) {
	reader, err := encoded.Reader()
	if err != nil {
		return Object{}, err
	}
	defer reader.Close()
	data := make([]byte, encoded.Size())
	_, err = io.ReadFull(reader, data)
	return Object{encoded.Type(), data}, err
}
