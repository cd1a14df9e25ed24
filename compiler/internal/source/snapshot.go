package source

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/garboard/garboard/internal/memo"
)

// snapshot is one commit. It is safe for concurrent use.
type snapshot struct {
	commit object.Commit
	trees  memo.Map[plumbing.Hash, map[string]object.TreeEntry]

	mutex   sync.Mutex
	objects objectStore
}

func newSnapshot(objects objectStore, commit plumbing.Hash) (*snapshot, error) {
	s := &snapshot{objects: objects}
	encoded, err := s.object(plumbing.CommitObject, commit)
	if err != nil {
		return nil, err
	}
	return s, s.commit.Decode(encoded)
}

// object reads an object and checks its hash, which is what makes a locked commit binding.
func (s *snapshot) object(kind plumbing.ObjectType, hash plumbing.Hash) (*plumbing.MemoryObject, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	stored, err := s.objects.EncodedObject(kind, hash)
	if err != nil {
		return nil, err
	}
	if stored.Size() > maxObject {
		return nil, tooLarge(maxObject)
	}
	reader, err := stored.Reader()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	checked := &plumbing.MemoryObject{}
	checked.SetType(kind)
	if _, err := io.Copy(checked, reader); err != nil {
		return nil, err
	}
	if checked.Hash() != hash {
		return nil, errors.New("a git object differs from its hash")
	}
	return checked, nil
}

func (s *snapshot) blob(hash plumbing.Hash) ([]byte, error) {
	encoded, err := s.object(plumbing.BlobObject, hash)
	if err != nil {
		return nil, err
	}
	reader, _ := encoded.Reader() // an object in memory cannot fail
	return readAtMost(reader, encoded.Size(), maxObject)
}

func (s *snapshot) tree(hash plumbing.Hash) (map[string]object.TreeEntry, error) {
	return s.trees.Do(hash, func() (map[string]object.TreeEntry, error) {
		encoded, err := s.object(plumbing.TreeObject, hash)
		if err != nil {
			return nil, err
		}
		var tree object.Tree
		if err := tree.Decode(encoded); err != nil {
			return nil, err
		}
		entries := make(map[string]object.TreeEntry, len(tree.Entries))
		for _, entry := range tree.Entries {
			entries[entry.Name] = entry
		}
		return entries, nil
	})
}

// packed returns a pack that holds the commit, and perhaps more.
func (s *snapshot) packed() (*pack, error) {
	if whole, ok := s.objects.(*pack); ok {
		return whole, nil
	}
	data, err := s.encode()
	if err != nil {
		return nil, err
	}
	return indexPack(data)
}

// encode returns a pack of the commit and its files alone.
func (s *snapshot) encode() ([]byte, error) {
	storage := memory.NewStorage()
	if err := s.copy(storage, plumbing.CommitObject, s.commit.Hash); err != nil {
		return nil, err
	}
	if err := s.copy(storage, plumbing.TreeObject, s.commit.TreeHash); err != nil {
		return nil, err
	}

	hashes := slices.Collect(maps.Keys(storage.Objects))
	plumbing.HashesSort(hashes)
	var data bytes.Buffer
	_, err := packfile.NewEncoder(&data, storage, false).Encode(hashes, 0)
	return data.Bytes(), err
}

func (s *snapshot) copy(to *memory.Storage, kind plumbing.ObjectType, hash plumbing.Hash) error {
	if to.HasEncodedObject(hash) == nil {
		return nil
	}
	encoded, err := s.object(kind, hash)
	if err != nil {
		return err
	}
	if _, err := to.SetEncodedObject(encoded); err != nil || kind != plumbing.TreeObject {
		return err
	}
	entries, err := s.tree(hash)
	for _, entry := range entries {
		switch {
		case err != nil || entry.Mode == filemode.Submodule:
		case entry.Mode == filemode.Dir:
			err = s.copy(to, plumbing.TreeObject, entry.Hash)
		default:
			err = s.copy(to, plumbing.BlobObject, entry.Hash)
		}
	}
	return err
}
