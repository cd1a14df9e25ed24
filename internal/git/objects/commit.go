package objects

import (
	"errors"
	"fmt"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// ReadCommit returns a commit. For the zero hash it is one with an empty tree and no parents.
func ReadCommit(store Store, hash Hash) (*object.Commit, error) {
	commit := &object.Commit{}
	if hash.IsZero() {
		return commit, nil
	}
	found, err := store.Read(hash)
	if err != nil {
		return nil, err
	}
	encoded := &plumbing.MemoryObject{}
	encoded.SetType(found.Type)
	_, _ = encoded.Write(found.Data)
	if commit.Decode(encoded) != nil {
		return nil, fmt.Errorf("%s is not a commit", Short(hash))
	}
	return commit, nil
}

// Relation is how one commit stands to another.
type Relation int

// Unknown means that the history at hand ends too soon to tell.
const (
	Unknown Relation = iota
	Same
	Ancestor
	Descendant
	Diverged
)

// Relate says what commit a is to commit b. It walks back from both in turn, so
// that near relatives cost a few reads however long the history.
func Relate(store Store, a, b Hash) (Relation, error) {
	if a == b {
		return Same, nil
	}
	fromA := newWalk(a)
	fromB := newWalk(b)
	for len(fromA.queue)+len(fromB.queue) > 0 {
		if err := errors.Join(fromA.step(store, fromB), fromB.step(store, fromA)); err != nil {
			return Unknown, err
		}
		switch {
		case fromA.seen[b]:
			return Descendant, nil
		case fromB.seen[a]:
			return Ancestor, nil
		}
	}
	if fromA.incomplete || fromB.incomplete {
		return Unknown, nil
	}
	return Diverged, nil
}

type walk struct {
	queue []Hash
	seen  map[Hash]bool
	// incomplete is set once the walk has met a commit that the store lacks.
	incomplete bool
}

func newWalk(start Hash) *walk {
	return &walk{queue: []Hash{start}, seen: map[Hash]bool{start: true}}
}

func (w *walk) step(store Store, other *walk) error {
	if len(w.queue) == 0 {
		return nil
	}
	hash := w.queue[0]
	w.queue = w.queue[1:]
	// This commit is an ancestor of the other walk's start, so that start cannot be among its ancestors.
	if other.seen[hash] {
		return nil
	}
	commit, err := ReadCommit(store, hash)
	if errors.Is(err, ErrMissing) {
		w.incomplete = true
		return nil
	}
	if err != nil {
		return err
	}
	for _, parent := range commit.ParentHashes {
		if !w.seen[parent] {
			w.seen[parent] = true
			w.queue = append(w.queue, parent)
		}
	}
	return nil
}
