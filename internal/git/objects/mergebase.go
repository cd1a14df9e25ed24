package objects

import (
	"errors"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/object"
)

// MergeBase returns the newest commit from which two others descend, or the zero hash if the store has none.
func MergeBase(store Store, a, b Hash) (Hash, error) {
	const fromA, fromB = 1, 2
	reached := map[Hash]int{}
	var pending []*object.Commit
	reach := func(hash Hash, from int) error {
		if reached[hash]&from == from {
			return nil
		}
		reached[hash] |= from
		commit, err := ReadCommit(store, hash)
		if errors.Is(err, ErrMissing) {
			// A shallow clone's history ends here.
			return nil
		}
		if err == nil {
			commit.Hash = hash
			pending = append(pending, commit)
		}
		return err
	}

	err := errors.Join(reach(a, fromA), reach(b, fromB))
	for err == nil && len(pending) > 0 {
		newest := slices.MaxFunc(pending, func(a, b *object.Commit) int {
			return a.Committer.When.Compare(b.Committer.When)
		})
		pending = slices.DeleteFunc(pending, func(each *object.Commit) bool { return each == newest })
		from := reached[newest.Hash]
		if from == fromA|fromB {
			return newest.Hash, nil
		}
		for _, parent := range newest.ParentHashes {
			err = errors.Join(err, reach(parent, from))
		}
	}
	return Hash{}, err
}
