package objects

import (
	"context"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/parallel"
)

// AddFiles builds the tree of files that are sorted by path. It hashes each
// distinct content once, and each distinct folder.
func (d *Draft) AddFiles(files []model.File) Hash {
	b := treeBuilder{draft: d, blobs: d.addBlobs(files), built: map[uint64]builtFolder{}}
	return b.add(fileFolder{files, 0})
}

func (d *Draft) addBlobs(files []model.File) map[model.Digest]Hash {
	blobs := map[model.Digest]Hash{}
	var distinct []model.File
	for _, file := range files {
		if _, isKnown := blobs[file.Digest]; !isKnown {
			blobs[file.Digest] = Hash{}
			distinct = append(distinct, file)
		}
	}
	hashes := make([]Hash, len(distinct))
	parallel.Each(context.Background(), len(distinct), func(i int) { hashes[i] = Blob(distinct[i].Data).Hash() })
	for i, file := range distinct {
		blobs[file.Digest] = hashes[i]
		d.Built[hashes[i]] = Blob(file.Data)
	}
	return blobs
}

// fileFolder is the folder whose path takes up the first prefix bytes of every file's.
type fileFolder struct {
	files  []model.File
	prefix int
}

// checksum is the same for equal folders, and seldom for others.
func (f fileFolder) checksum() (sum uint64) {
	for i := range f.files {
		sum += binary.LittleEndian.Uint64(f.files[i].Digest[:])
	}
	return sum
}

func (f fileFolder) equals(other fileFolder) bool {
	return slices.EqualFunc(f.files, other.files, func(a, b model.File) bool {
		return a.Digest == b.Digest && a.Path[f.prefix:] == b.Path[other.prefix:]
	})
}

type builtFolder struct {
	fileFolder
	hash Hash
}

type treeBuilder struct {
	draft *Draft
	blobs map[model.Digest]Hash
	// built is by checksum.
	built map[uint64]builtFolder
}

func (b treeBuilder) add(folder fileFolder) Hash {
	checksum := folder.checksum()
	if known := b.built[checksum]; known.equals(folder) {
		return known.hash
	}
	var entries []Entry
	for files := folder.files; len(files) > 0; {
		file, count := files[0], 1
		name, _, nested := strings.Cut(file.Path[folder.prefix:], "/")
		if nested {
			inner := file.Path[:folder.prefix+len(name)+1]
			for count < len(files) && strings.HasPrefix(files[count].Path, inner) {
				count++
			}
			entries = append(entries, Entry{name, filemode.Dir, b.add(fileFolder{files[:count], len(inner)})})
		} else {
			entries = append(entries, Entry{name, filemode.Regular, b.blobs[file.Digest]})
		}
		files = files[count:]
	}
	hash := b.draft.AddTree(entries)
	b.built[checksum] = builtFolder{folder, hash}
	return hash
}
