package hydrated

import (
	"cmp"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/tree"
)

// Pair is one object in one folder of two trees. Either side may be nil.
type Pair struct{ Before, After *File }

// File returns the newer side that exists.
func (p Pair) File() *File { return cmp.Or(p.After, p.Before) }

// Documents returns both sides without their paths, so that pairs with the same content are equal.
func (p Pair) Documents() Versions {
	var versions Versions
	if p.Before != nil {
		versions.Before = p.Before.Document
	}
	if p.After != nil {
		versions.After = p.After.Document
	}
	return versions
}

// Versions is the content of a Pair.
type Versions struct{ Before, After *Document }

// Differences returns the objects that differ between two trees of one Reader, in the order of their files.
func Differences(before, after *Tree) []Pair {
	reader := after.Reader
	changes, err := objects.Changes(reader.store, before.Root, after.Root)
	reader.keep(err)
	changes = slices.DeleteFunc(changes, func(change objects.Change) bool { return !holdsObject(change.Path) })

	// Only a file that is on both sides is compared field by field.
	needsWhole := map[objects.Hash]bool{}
	for _, change := range changes {
		edited := !change.Old.IsZero() && !change.New.IsZero()
		needsWhole[change.Old] = needsWhole[change.Old] || edited
		needsWhole[change.New] = needsWhole[change.New] || edited
	}
	reader.preload(needsWhole)

	matcher := matcher{waiting: map[matchKey]int{}}
	for _, change := range changes {
		if !change.Old.IsZero() {
			matcher.add(Pair{Before: before.newFile(change.Path, reader.documents[change.Old])})
		}
		if !change.New.IsZero() {
			matcher.add(Pair{After: after.newFile(change.Path, reader.documents[change.New])})
		}
	}
	return withoutEqual(matcher.pairs)
}

// holdsObject is false for the marker, an index, and the copy of a cluster's Applications that its old hub reads.
func holdsObject(name string) bool {
	_, owner := locate(name)
	return name != tree.Marker && path.Base(name) != tree.Index &&
		!strings.HasPrefix(name, tree.Leaving(owner.Cluster)+"/")
}

// matcher pairs objects by what they are, not by file: the file of a nameless object is renamed whenever it changes.
type matcher struct {
	pairs []Pair
	// waiting has the index of each pair that still lacks a side.
	waiting map[matchKey]int
}

type matchKey struct {
	folder string
	place  Place
	object Identity
}

func (m *matcher) add(half Pair) {
	file := half.File()
	key := matchKey{file.Folder(), file.Place, file.Identity}
	i, found := m.waiting[key]
	if found && (m.pairs[i].Before == nil) != (half.Before == nil) {
		other := m.pairs[i]
		m.pairs[i] = Pair{Before: cmp.Or(other.Before, half.Before), After: cmp.Or(other.After, half.After)}
		delete(m.waiting, key)
		return
	}
	m.waiting[key] = len(m.pairs)
	m.pairs = append(m.pairs, half)
}

// withoutEqual drops the pairs that differ only as text, as in a checkout with CRLF.
func withoutEqual(pairs []Pair) []Pair {
	equal := map[Versions]bool{}
	return slices.DeleteFunc(pairs, func(pair Pair) bool {
		if pair.Before == nil || pair.After == nil || pair.Before.Partial || pair.After.Partial {
			return false
		}
		versions := pair.Documents()
		if _, known := equal[versions]; !known {
			equal[versions] = reflect.DeepEqual(pair.Before.Body, pair.After.Body)
		}
		return equal[versions]
	})
}
