package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/garboard/garboard/compiler/model"
)

// A store's file holds the entries' bytes, and then its index:
//
//	a record for each entry: key, offset, length, checksum, age
//	the id of the build that wrote it
//	the number of records, and a checksum of the index
const (
	recordSize  = sha256.Size + 4 + 4 + 4 + 1
	trailerSize = sha256.Size + 4 + 4
)

// entry is the place of a result, or of an object that results refer to by its digest.
type entry struct {
	offset   uint32
	length   uint32
	checksum uint32
	// age counts the times that its file was written since a run last used it.
	age   byte
	used  bool
	place place
}

// place says which of a store's files holds an entry.
type place byte

const (
	inMainFile place = iota
	inSupplement
	inNextFile
)

func (e entry) load(file *os.File) ([]byte, error) {
	data := make([]byte, e.length)
	if _, err := file.ReadAt(data, int64(e.offset)); err != nil || checksum(data) != e.checksum {
		return nil, errMissing
	}
	return data, nil
}

func checksum(data []byte) uint32 { return crc32.ChecksumIEEE(data) }

func encodeIndex(entries map[model.Digest]entry) []byte {
	index := make([]byte, 0, len(entries)*recordSize+trailerSize)
	for key, each := range entries {
		index = append(index, key[:]...)
		index = binary.BigEndian.AppendUint32(index, each.offset)
		index = binary.BigEndian.AppendUint32(index, each.length)
		index = binary.BigEndian.AppendUint32(index, each.checksum)
		index = append(index, each.age)
	}
	index = append(index, buildID()...)
	index = binary.BigEndian.AppendUint32(index, uint32(len(entries)))
	return binary.BigEndian.AppendUint32(index, checksum(index))
}

// readIndex returns no entries for a file that is damaged or is another build's.
func readIndex(file *os.File, where place) map[model.Digest]entry {
	records, build, ok := readRecords(file)
	if !ok || !bytes.Equal(build, buildID()) {
		return map[model.Digest]entry{}
	}
	entries := make(map[model.Digest]entry, len(records)/recordSize)
	for record := range slices.Chunk(records, recordSize) {
		fields := record[sha256.Size:]
		entries[model.Digest(record)] = entry{
			offset:   binary.BigEndian.Uint32(fields),
			length:   binary.BigEndian.Uint32(fields[4:]),
			checksum: binary.BigEndian.Uint32(fields[8:]),
			age:      fields[12],
			place:    where,
		}
	}
	return entries
}

// readRecords returns the records of a file's index, and the id of the build that wrote it.
func readRecords(file *os.File) (records, build []byte, ok bool) {
	trailer, ok := readTail(file, trailerSize)
	if !ok {
		return nil, nil, false
	}
	count := int64(binary.BigEndian.Uint32(trailer[sha256.Size:]))
	wantChecksum := binary.BigEndian.Uint32(trailer[sha256.Size+4:])
	index, ok := readTail(file, count*recordSize+trailerSize)
	if !ok || checksum(index[:len(index)-4]) != wantChecksum {
		return nil, nil, false
	}
	return index[:count*recordSize], trailer[:sha256.Size], true
}

// readTail returns the last size bytes of a file.
func readTail(file *os.File, size int64) ([]byte, bool) {
	info, err := file.Stat()
	if err != nil || info.Size() < size {
		return nil, false
	}
	tail := make([]byte, size)
	_, err = file.ReadAt(tail, info.Size()-size)
	return tail, err == nil
}

// buildID identifies this very program, since results may change with any line
// of it. The linker puts a hash of the whole build within the first pages of the file.
var buildID = sync.OnceValue(func() []byte {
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
	if err != nil {
		return nil
	}
	hash := sha256.New()
	if _, err := io.CopyN(hash, file, 64<<10); err != nil {
		return nil
	}
	fmt.Fprint(hash, info.Size())
	return hash.Sum(nil)
})
